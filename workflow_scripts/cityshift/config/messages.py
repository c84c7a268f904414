"""Saying what is wrong with a config: the key, and the nearest valid name."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from cityshift.config.formats import FORMATS
from cityshift.core.errors import InputError


def unknown(key: str, what: str, name: str, valid: Iterable[str]) -> InputError:
    return InputError(f"{key}: unknown {what} {name!r}. {_nearest(name, valid)}")


def explain(error: ValidationError, model: type[BaseModel], prefix: str = "") -> InputError:
    lines = []
    problems = error.errors()
    for problem in problems:
        path, owner = _walk(model, problem["loc"])
        key, given = prefix + ".".join(path), problem["input"]
        context = problem.get("ctx", {})
        if problem["type"] == "extra_forbidden":
            line = f"unknown key. {_nearest(path[-1], owner.model_fields)}"
        elif problem["type"] == "literal_error" and isinstance(given, dict):
            continue  # the other member of the union has the useful complaint
        elif problem["type"] == "literal_error":
            line = f"{given!r} is not valid. {_nearest(str(given), _quoted(context['expected']))}"
        elif problem["type"] == "union_tag_invalid":
            key += ".format"
            valid = _quoted(context["expected_tags"])
            line = f"{context['tag']!r} is not valid. {_nearest(context['tag'], valid)}"
        elif problem["type"] == "union_tag_not_found":
            line = "needs the key `format`: table, raster or landsat."
        elif problem["type"] == "missing":
            line = "this key is required."
        elif problem["type"] == "value_error":
            line = f"{context['error']}."
        elif problem["type"] == "model_type":
            line = f"expected keys and values, not {given!r}."
        else:
            line = f"{problem['msg']}, not {given!r}."
        lines.append(f"{key}: {line}")
    return InputError("\n".join(dict.fromkeys(lines)))


def _nearest(name: str, valid: Iterable[str]) -> str:
    names = sorted(valid)
    close = get_close_matches(name, names, n=1, cutoff=0.4)
    guess = f"Did you mean {close[0]!r}? " if close else ""
    return guess + (f"Valid: {', '.join(names)}." if names else "None is allowed here.")


def _quoted(text: str) -> list[str]:
    return text.split("'")[1::2]


def _walk(model: type[BaseModel], location: tuple[Any, ...]) -> tuple[list[str], type[BaseModel]]:
    """The keys as the user wrote them, without pydantic's union tags, and the last one's model."""
    path: list[str] = []
    owner, inner = model, [model]
    for part in map(str, location):
        if part in FORMATS and len(inner) > 1 and len(path) == 2:
            inner = [m for m in inner if get_args(m.model_fields["format"].annotation) == (part,)]
        elif named := [m for m in inner if m.__name__ == part]:
            inner = named
        elif "[" not in part:
            path.append(part)
            owner = inner[0] if inner else owner
            if len(inner) == 1 and part in owner.model_fields:
                inner = list(dict.fromkeys(_models(owner.model_fields[part].annotation)))
    return path, owner


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)
