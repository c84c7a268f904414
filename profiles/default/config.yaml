# These keys override those of any --profile, so only what suits every executor belongs here.
logger: cityshift
scheduler: greedy
rerun-incomplete: true
# The receipts decide what reruns (docs/development.md), and say so through this trigger alone.
rerun-triggers: mtime
max-checksum-file-size: 0
# The default rate, over a longer span: the scheduler wakes once a span for each job that has ended.
max-jobs-per-timespan: 3000/30s
