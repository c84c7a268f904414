"""Finding strategies, adapters and users' own code by name, and importing them only when used."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Literal

from cityshift.core.errors import InputError

Family = Literal["strategies", "adapters"]
OWN_KEYS = ("kind", "known_shares")
"""The keys among a plug-in's settings that are not its options."""
PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Reference:
    """Where code lives: `file.py`, `package.module`, or either followed by `:name`."""

    module: str
    name: str = ""

    @classmethod
    def parse(cls, text: str) -> "Reference":
        module, colon, name = text.rpartition(":")
        return cls(module, name) if colon else cls(text)

    def load(self) -> ModuleType:
        return _import(self.module)

    def get(self, default_name: str) -> Callable[..., Any]:
        name = self.name or default_name
        found = getattr(self.load(), name, None)
        if not callable(found):
            raise InputError(f"{self.module} has no function or class named {name!r}")
        return found


@cache
def built_in(family: Family) -> list[str]:
    return sorted(path.stem for path in (PACKAGE / family).glob("[!_]*.py"))


def locate(family: Family, kind: str) -> Reference:
    """A bare word is one of ours; anything else is the user's file or import path."""
    return Reference(f"cityshift.{family}.{kind}") if kind.isidentifier() else Reference.parse(kind)


def options_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The parameters that the config may set: keyword-only ones, and any with a default."""
    return {
        name: parameter
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY or parameter.default is not parameter.empty
    }


def takes_any_option(function: Callable[..., Any]) -> bool:
    """Whether it has `**kwargs`."""
    parameters = inspect.signature(function).parameters.values()
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)


def pick_options(function: Callable[..., Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a strategy's or an adapter's `settings` that `function` takes."""
    taken = set(options_of(function))
    if takes_any_option(function):
        taken |= set(settings) - set(OWN_KEYS)
    return {name: value for name, value in settings.items() if name in taken}


def adapter_parts(kind: str) -> Any:
    """What holds an adapter's `prepare`, `adapt` and `NEEDS_SHOTS`.

    That is its module or, for `file.py:name`, the class or object of that name. A function of that
    name stands in for the module's `adapt`.
    """
    reference = locate("adapters", kind)
    module = reference.load()
    if not reference.name:
        return module
    named = getattr(module, reference.name, None)
    if hasattr(named, "adapt"):
        return named() if inspect.isclass(named) else named
    return SimpleNamespace(**vars(module) | {"adapt": reference.get("adapt")})


@cache
def _import(module: str) -> ModuleType:
    if module.startswith("cityshift."):
        return importlib.import_module(module)
    # No bytecode is cached: Python would take it for current after an edit of equal length.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        if module.endswith(".py"):
            return _import_file(Path(module).resolve())
        sys.path.append(str(Path.cwd()))
        return importlib.import_module(module)
    finally:
        sys.dont_write_bytecode = before


def _import_file(file: Path) -> ModuleType:
    """It finds its neighbours as it would when run by hand, and its package if it has one."""
    root = package_root(file)
    sys.path += [str(file.parent), str(root)]
    if root != file.parent:
        return importlib.import_module(".".join(file.relative_to(root).with_suffix("").parts))
    spec = importlib.util.spec_from_file_location(f"cityshift_user_{file.stem}", file)
    assert spec is not None
    loaded = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(file.read_bytes(), file, "exec"), vars(loaded))
    return loaded


def package_root(file: Path) -> Path:
    """The folder that has to be on Python's path for `file` to be imported by its full name."""
    return next(folder for folder in file.parents if not (folder / "__init__.py").is_file())
