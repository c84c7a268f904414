"""Strategies turn probabilities into labels, without seeing a target label.

A strategy is one file in this folder, found by its name, with one function:

    decide(p, clues) -> a class code for each row of `p`

Its keyword-only parameters are options that the config may set. It is handed a whole city at
once, so it may estimate things from the batch.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from cityshift.core.arrays import Ints
from cityshift.core.probabilities import Probabilities


@dataclass(frozen=True, eq=False)
class Examples:
    """Out-of-fold predictions for source rows, with those rows' labels."""

    p: Probabilities
    labels: Ints


@dataclass(frozen=True)
class Clues:
    """What a strategy may know besides the probabilities."""

    source: Examples | None = None
    known_shares: Mapping[str, float] = field(default_factory=dict)
    """Published target shares, by class. Only strategies set to `pinned: true` are given them."""


Strategy = Callable[[Probabilities, Clues], Ints]
