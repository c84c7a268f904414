"""A city's rows and, apart from them, its labels."""

from dataclasses import dataclass, field, replace

from cityshift.arrays import Array, Floats, Ints, Mask

UNLABELLED = -1


@dataclass(frozen=True)
class City:
    """What may be known about a city without its labels."""

    ids: Array
    """(rows,) unique strings."""
    xy: Floats
    """(rows, 2) float64, in metres."""
    features: Floats
    """(rows, columns) float32, NaN where missing."""
    names: tuple[str, ...]
    """The name of each feature column."""
    crs: str | None = None
    """The coordinate system of `xy`, where it is known."""
    groups: Ints | None = None
    """(rows,) codes of the units, such as buildings, that no fold may split."""
    reach_m: float = 0.0
    """The median distance from which the widest neighbourhood feature draws."""

    def take(self, rows: Mask | slice) -> "City":
        groups = None if self.groups is None else self.groups[rows]
        return replace(
            self, ids=self.ids[rows], xy=self.xy[rows], features=self.features[rows], groups=groups
        )


@dataclass(frozen=True)
class Labels:
    """A class for each row of a city."""

    codes: Ints
    """(rows,) positions in `classes`, or UNLABELLED."""
    classes: tuple[str, ...]
    ordered: bool = False
    """Whether adjacent classes are alike, as eras are."""

    @property
    def known(self) -> Mask:
        return self.codes != UNLABELLED

    @property
    def labelled(self) -> Mask | slice:
        """An index for the known rows that copies nothing when all are known."""
        return slice(None) if self.known.all() else self.known


@dataclass(frozen=True)
class Reading:
    """All that a reader takes from one city's files."""

    city: City
    labels: Labels
    quality: dict[str, int] = field(default_factory=dict)
    """Counts for the data-quality table, by plain-language name."""
    hidden: Mask | None = None
    """(rows,) the rows of the challenge's test file, if one was given."""
