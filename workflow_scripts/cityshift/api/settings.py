"""Arguments of the Python API, checked by the same model as the workflow's config."""

from collections.abc import Mapping
from typing import Any

import yaml

from cityshift.config.model import Config
from cityshift.config.run import validated
from cityshift.workflow.shipped import WORKFLOW


def configured(*overrides: Mapping[str, Any]) -> Config:
    """The shipped config, with each of `overrides` merged into it as `--configfile` would."""
    raw = yaml.safe_load((WORKFLOW / "config.yaml").read_bytes())
    for override in overrides:
        raw = merged(raw, override)
    return validated(raw)


def merged(base: Any, override: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(override, Mapping)):
        return override
    return {**base, **{key: merged(base.get(key), value) for key, value in override.items()}}
