# These keys override those of any --profile, so only what suits every executor belongs here.
scheduler: greedy
rerun-incomplete: true
