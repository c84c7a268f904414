"""Settings for reading, or simulating, a data set of the `landsat` format."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from cityshift.config.base import Edges, Section

DayOfYear = Annotated[int, Field(ge=1, le=366)]

KNOWN_CITIES: dict[str, dict[str, Any]] = {
    "Madrid": {"edges": [1960, 1984, 2004], "crs": "EPSG:32630"},
    "Amsterdam": {"edges": [1945, 1984, 2004], "crs": "EPSG:32631"},
}


class LandsatFile(Section):
    path: str
    test: str | None = None
    """More pixels of the same city, to be predicted. Labels in this file are not read."""


class Simulation(Section):
    size: float = Field(default=1.0, ge=0.002, le=20)
    """The number of pixels, as a multiple of the real files'."""
    seed: int = Field(default=0, ge=0)
    spatial_structure: bool = True
    """False makes every pixel independent of its neighbours."""


class CitySettings(Section):
    """What a name in the `city` column stands for."""

    edges: Edges
    crs: str | None = None
    warm_season: tuple[DayOfYear, DayOfYear] = (121, 273)
    """First and last day; south of the equator the first is the greater."""


class FeatureGroups(Section):
    """The parts of `features: rich`."""

    haze_removal: bool = True
    warm_season: bool = True
    city_relative: bool = True
    indices: bool = True
    statistics: bool = True
    trends: bool = True
    periods: bool = True
    change_points: bool = True
    neighbourhoods: bool = True
    coverage: bool = False
    """Off, because its relation to age is reversed between Madrid and Amsterdam."""

    @model_validator(mode="after")
    def _leaves_a_column(self) -> Self:
        if not (self.statistics or self.trends or self.periods or self.change_points):
            raise ValueError("keep at least one of statistics, trends, periods and change_points")
        return self


class LandsatSettings(Section):
    """How one city's file becomes features and labels."""

    features: Literal["rich", "starter"] = "rich"
    feature_groups: FeatureGroups = Field(default_factory=FeatureGroups)
    cities: dict[str, CitySettings] = Field(default_factory=dict, validate_default=True)

    @field_validator("cities", mode="before")
    @classmethod
    def _with_known_cities(cls, given: Any) -> Any:
        """Lay the user's entries over the built-in ones, key by key."""
        if not isinstance(given, dict):
            return given
        spelling = {city_key(name): name for name in KNOWN_CITIES}
        cities: dict[str, Any] = dict(KNOWN_CITIES)
        for written, entry in given.items():
            name = spelling.get(city_key(str(written)), str(written))
            cities[name] = KNOWN_CITIES.get(name, {}) | entry if isinstance(entry, dict) else entry
        return cities


def city_key(name: str) -> str:
    """Names of cities match whatever their letter case and surrounding spaces."""
    return name.strip().casefold()
