"""The fork server of a local run. It lies beside the scripts for the same reason as `_run.py`."""

import sys

from cityshift.workflow.fork_server import serve

if __name__ == "__main__":
    serve(int(sys.argv[1]))
