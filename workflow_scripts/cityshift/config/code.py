"""Checking the code that a config names, and the options that it gives that code."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from cityshift.config.messages import unknown
from cityshift.config.plugins import Family, Reference, built_in, locate, options_of
from cityshift.core.errors import InputError
from cityshift.workflow.identity import file_of

_SCALAR: TypeAdapter[Any] = TypeAdapter(int | float | bool)


def checked(family: Family, key: str, kind: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """`kind` and its options, as the types that its signature names.

    Our own code is imported only when it is given options, which keeps start-up quick.
    """
    if kind.isidentifier() and kind not in built_in(family):
        raise unknown(f"{key}.kind", "kind", kind, built_in(family))
    reference = locate(family, kind)
    source_file(f"{key}.kind", reference)
    if options or not kind.isidentifier() or kind == "model_create":
        if family == "strategies":
            functions = [_load(key, reference, "decide")]
        else:
            functions = [_load(key, reference, name) for name in ("prepare", "adapt")]
        options = _typed(key, functions, options)
    if kind == "model_create":
        _load(f"{key}.function", Reference.parse(options["function"]), "model_create")
    return {"kind": kind, **options}


def classifier_params(reference: str, params: Mapping[str, Any]) -> dict[str, Any]:
    factory = _load("model.classifier", Reference.parse(reference), "classifier")
    return _typed("model.params", [factory], params)


def files_of(family: Family, settings: Mapping[str, Any]) -> list[Path]:
    """The source files behind a checked strategy or adapter."""
    references = [locate(family, settings["kind"])]
    if settings["kind"] == "model_create":
        references.append(Reference.parse(settings["function"]))
    return [source_file(family, reference) for reference in references]


def source_file(key: str, reference: Reference) -> Path:
    file = file_of(reference.module)
    if file is None:
        raise InputError(
            f"{key}: cannot find {reference.module!r} from {Path.cwd()}. Name code as "
            "`file.py:name` or `package.module:name`."
        )
    return file


def _load(key: str, reference: Reference, default_name: str) -> Callable[..., Any]:
    file = source_file(key, reference)
    try:
        return reference.get(default_name)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    except Exception as error:
        raise InputError(f"{key}: {file} fails to load: {type(error).__name__}: {error}") from None


def _typed(
    key: str, functions: Iterable[Callable[..., Any]], options: Mapping[str, Any]
) -> dict[str, Any]:
    parameters = {name: p for function in functions for name, p in options_of(function).items()}
    typed = {}
    for name, value in options.items():
        if name not in parameters:
            raise unknown(f"{key}.{name}", "option", name, parameters)
        annotation = parameters[name].annotation
        if annotation is parameters[name].empty or isinstance(annotation, str):
            typed[name] = _as_written(value)
            continue
        try:
            typed[name] = TypeAdapter(annotation).validate_python(value)
        except ValidationError as error:
            raise InputError(f"{key}.{name}: {error.errors()[0]['msg']}, not {value!r}.") from None
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in typed:
            raise InputError(f"{key}.{name}: this key is required.")
    return typed


def _as_written(value: Any) -> Any:
    """Numbers from `--config`, and YAML's `1e-3`, arrive as text."""
    if isinstance(value, str):
        with suppress(ValidationError):
            return _SCALAR.validate_python(value)
    return value
