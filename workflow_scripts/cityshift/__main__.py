"""`python -m cityshift` is the `cityshift` command."""

from cityshift.cli import main

main()
