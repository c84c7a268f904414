"""Settings for reading, or simulating, a data set of the `landsat` format."""

from typing import Literal

from pydantic import Field

from cityshift.config.base import Section


class LandsatFile(Section):
    path: str
    test: str | None = None


class Simulation(Section):
    size: float = Field(1.0, gt=0, le=20)
    seed: int = Field(0, ge=0)


class LandsatSettings(Section):
    """How one city's file becomes features and labels."""

    features: Literal["rich", "starter"] = "rich"
