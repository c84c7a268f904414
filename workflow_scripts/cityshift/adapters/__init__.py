"""Adapters turn a few labelled target rows into probabilities for every target row.

An adapter is one file in this folder, found by its name, with two functions:

    prepare(transfer) -> Context            what no draw changes; runs once
    adapt(context, shots) -> Probabilities  runs for each draw

Keyword-only parameters of either are options that the config may set. A file that cannot work
without any shot says `NEEDS_SHOTS = True`.
"""

from cityshift.core.transfer import Context, Shots, Transfer

__all__ = ["Context", "Shots", "Transfer"]
