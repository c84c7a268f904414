"""What every rule runs. It lies beside the scripts, so that Python finds them and the package."""

from cityshift.workflow.job import main

main()
