"""What every rule runs. It lies beside the scripts, so that Python finds them and the package."""

import sys

from _fork_client import hand_over

if __name__ == "__main__":
    order = sys.stdin.buffer.read()
    if (status := hand_over(order)) is not None:
        sys.exit(status)

    import json

    from cityshift.workflow.job import main

    main(json.loads(order))
