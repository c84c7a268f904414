"""What every rule runs. It lies beside the scripts, so that Python finds them and the package."""

import gc

from cityshift.workflow.job import main

# Most of a short job is imports, whose objects the collector would scan again and again, and once
# more at exit. That was a quarter of its time.
gc.set_threshold(50_000)
main()
gc.freeze()
