"""What makes the two simulated cities differ.

Counts, shares and extents are the published ones. The rest is fitted so that the statistics in
docs/simulator.md come out near the real files'.

A *look* is four numbers: brightness, greenness, dryness (infrared against visible) and redness.
"""

from dataclasses import dataclass

Look = tuple[float, float, float, float]


@dataclass(frozen=True)
class Plan:
    """Where the buildings are and how old they are."""

    class_pixels: tuple[int, int, int, int]
    edges: tuple[int, int, int]
    last_built: int
    on_first_edge: float
    """The share of class 1 that the register dates exactly to the first class edge."""
    corner: tuple[int, int]
    """The smallest `px_key` and `py_key`."""
    extent: tuple[int, int]
    """In cells."""
    present: float
    """The share of built-up cells that the file holds."""
    estate_pixels: float
    age_disorder: float
    """How far estates' ages stray from rings around the centre."""
    infill: float
    """The share of parcels whose age has nothing to do with their estate's."""
    coverage_per_class: float


@dataclass(frozen=True)
class Ground:
    """What the surfaces look like."""

    reflectance: tuple[float, ...]
    """Per band, of a look of zeros."""
    contrast: float
    eras: tuple[Look, Look, Look, Look]
    open_land: Look
    district_spread: float
    estate_spread: float
    pixel_spread: float
    on_open_land: tuple[float, float]
    """For classes 3 and 4, the share that replaced open land and not an older building."""
    renovated: float
    """The share of pixels that change at some time without getting a new date."""
    white_roofs: float
    """The share of class 4 that is brighter than the starter's cut."""
    yearly_noise: float
    winter_greenness: float


@dataclass(frozen=True)
class Sky:
    """When the city was seen, and through what."""

    path_row: str
    valid: tuple[float, float, float]
    fill: float
    """The share of invalid observations that is fill and not cloud."""
    first_in_summer: float
    """The share of years whose first slot is from June to August."""
    without_warm: float
    """The share of years with no scene from May to September."""
    washed_out: tuple[int, ...]
    """Years with a washed-out scene."""
    haze: float
    """The share of scenes with patches of haze."""


@dataclass(frozen=True)
class Profile:
    name: str
    plan: Plan
    ground: Ground
    sky: Sky


MADRID = Profile(
    "Madrid",
    Plan(
        class_pixels=(13_794, 27_152, 18_672, 16_645),
        edges=(1960, 1984, 2004),
        last_built=2021,
        on_first_edge=0.16,
        corner=(14_150, 148_850),
        extent=(1150, 830),
        present=0.47,
        estate_pixels=60,
        age_disorder=1.2,
        infill=0.24,
        coverage_per_class=-0.06,
    ),
    Ground(
        reflectance=(0.087, 0.115, 0.144, 0.217, 0.231, 0.194),
        contrast=1.0,
        eras=(
            (-0.35, -0.25, -0.1, 0.45),
            (-0.25, 0.15, -0.15, 0.0),
            (0.0, 0.1, -0.1, -0.1),
            (0.15, -0.15, -0.2, -0.4),
        ),
        open_land=(0.8, 0.1, 1.1, 0.1),
        district_spread=0.2,
        estate_spread=0.25,
        pixel_spread=0.6,
        on_open_land=(0.55, 0.62),
        renovated=0.35,
        white_roofs=0.012,
        yearly_noise=0.25,
        winter_greenness=0.3,
    ),
    Sky(
        path_row="201032",
        valid=(0.95, 0.957, 0.90),
        fill=0.5,
        first_in_summer=0.49,
        without_warm=0.0,
        washed_out=(),
        haze=0.2,
    ),
)

AMSTERDAM = Profile(
    "Amsterdam",
    Plan(
        class_pixels=(7_568, 8_802, 6_745, 2_877),
        edges=(1945, 1984, 2004),
        last_built=2016,
        on_first_edge=0.0,
        corner=(20_600, 193_100),
        extent=(724, 548),
        present=0.36,
        estate_pixels=110,
        age_disorder=1.0,
        infill=0.09,
        coverage_per_class=0.05,
    ),
    Ground(
        reflectance=(0.056, 0.076, 0.079, 0.175, 0.138, 0.102),
        contrast=0.85,
        eras=(
            (-0.5, -0.55, 0.1, 0.3),
            (0.0, 0.45, 0.0, -0.1),
            (0.1, 0.1, -0.1, -0.1),
            (0.2, -0.3, -0.3, -0.3),
        ),
        open_land=(0.5, 1.7, 0.6, -0.2),
        district_spread=0.25,
        estate_spread=0.3,
        pixel_spread=0.5,
        on_open_land=(0.7, 0.65),
        renovated=0.25,
        white_roofs=0.003,
        yearly_noise=0.25,
        winter_greenness=-0.8,
    ),
    Sky(
        path_row="199023",
        valid=(0.675, 0.758, 0.745),
        fill=0.75,
        first_in_summer=0.15,
        without_warm=0.0,
        washed_out=(2003, 2006, 2011),
        haze=0.2,
    ),
)
