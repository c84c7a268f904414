"""What every rule runs. It lies beside the scripts, so that Python finds them and the package."""

import sys

from _fork_client import hand_over

if __name__ == "__main__":
    if (status := hand_over()) is not None:
        sys.exit(status)

    from cityshift.workflow.job import main

    main()
