"""Settings for reading, or simulating, a data set of the `landsat` format."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from cityshift.config.base import Edges, Section
from cityshift.config.scenes import CityFromScenes, Register

DayOfYear = Annotated[int, Field(ge=1, le=366)]

KNOWN_CITIES: dict[str, dict[str, Any]] = {
    "Madrid": {"edges": [1960, 1984, 2004], "crs": "EPSG:32630"},
    "Amsterdam": {"edges": [1945, 1984, 2004], "crs": "EPSG:32631"},
}


class LandsatFile(Section):
    path: str
    test: str | None = None
    """More pixels of the same city, to be predicted. Labels in this file are not read."""

    def files(self, key: str) -> dict[str, str]:
        """The files that are read, where `key` names this section in the config."""
        named = {f"{key}.path": self.path, f"{key}.test": self.test}
        return {name: path for name, path in named.items() if path is not None}


def _kind_of_city(given: Any) -> str:
    keys = given if isinstance(given, dict) else getattr(given, "__dict__", {})
    from_scenes = "path" not in keys and {"city", "buildings", "scenes"} & set(keys)
    return "CityFromScenes" if from_scenes else "LandsatFile"


LandsatCity = Annotated[
    Annotated[LandsatFile, Tag("LandsatFile")] | Annotated[CityFromScenes, Tag("CityFromScenes")],
    Discriminator(_kind_of_city),
]
Sources = Annotated[
    Annotated[LandsatCity, Tag("[one]")]
    | Annotated[list[LandsatCity], Field(min_length=1), Tag("[several]")],
    Discriminator(lambda given: "[several]" if isinstance(given, list) else "[one]"),
]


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
    warm_season: tuple[DayOfYear, DayOfYear] | None = None
    """First and last day; it may span New Year. None: the summer half of the city's hemisphere."""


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
    shapes: bool = True
    """Only where every city is built from footprints."""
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
    unknown_years: list[float] = Field(default_factory=list)
    """Years, such as 1005, that a register gives to buildings that it cannot date."""

    def settings_of(self, city: str) -> CitySettings | None:
        """The entry of `cities` for a name, however it is written."""
        return next(
            (s for name, s in self.cities.items() if city_key(name) == city_key(city)), None
        )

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


class LandsatInput(LandsatSettings):
    format: Literal["landsat"]
    source: Sources | None = None
    target: LandsatCity | None = None
    simulate: Simulation | None = None

    @property
    def named_cities(self) -> dict[str, LandsatFile | CityFromScenes]:
        """Each city by its key in the config, the target last. A simulation has none."""
        if isinstance(self.source, list):
            named = {f"source.{n}": city for n, city in enumerate(self.source)}
        else:
            named = {"source": self.source} if self.source else {}
        return named | ({"target": self.target} if self.target else {})

    @property
    def uses_shapes(self) -> bool:
        """Whether the footprints' shapes are among the features."""
        kinds = {type(city) for city in self.named_cities.values()}
        return self.features == "rich" and self.feature_groups.shapes and kinds == {CityFromScenes}

    def register_of(self, city: CityFromScenes) -> Register:
        local = self.settings_of(city.city)
        assert local, "a city without settings is refused"
        return Register(
            city=city.city,
            buildings=city.buildings,
            crs=local.crs,
            edges=local.edges,
            unknown_years=self.unknown_years,
        )

    def files(self) -> dict[str, str]:
        """Every file that is read, by the key that names it."""
        files: dict[str, str] = {}
        for key, city in self.named_cities.items():
            files |= city.files(key)
        return files

    @model_validator(mode="after")
    def _files_or_simulation(self) -> Self:
        if self.named_cities if self.simulate else not self.target:
            raise ValueError("give either `target`, with any `source`, or `simulate`")
        return self

    @model_validator(mode="after")
    def _cities_have_edges(self) -> Self:
        """Checked here, so that no download ends in this error."""
        for key, city in self.named_cities.items():
            if isinstance(city, CityFromScenes) and self.settings_of(city.city) is None:
                raise ValueError(
                    f"{key}.city, {city.city!r}, needs class edges: add "
                    f"`cities: {{{city.city}: {{edges: [1945, 1984, 2004]}}}}` to the data set"
                )
        return self

    @model_validator(mode="after")
    def _cities_differ(self) -> Self:
        built = [c for c in self.named_cities.values() if isinstance(c, CityFromScenes)]
        chosen = [city.buildings.model_dump_json(exclude={"year", "id"}) for city in built]
        if len(set(chosen)) < len(chosen):
            raise ValueError("two cities have the same buildings; part them by `where` or `bounds`")
        return self


def city_key(name: str) -> str:
    """Names of cities match whatever their letter case and surrounding spaces."""
    return name.strip().casefold()
