"""Values checked against a model, with each mistake put as a sentence about its field."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from sftlab.errors import InputError, Problem

_FAULTS = {
    "missing": "is needed",
    "extra_forbidden": "is not a setting that sftlab knows",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "literal_error": "must be {expected}",
    "string_too_long": "can have at most {max_length} characters",
    "string_too_short": "cannot be empty",
    "string_pattern_mismatch": "has a form or a character that cannot be used here",
    "too_long": "can have at most {max_length} entries",
    "too_short": "needs at least one entry",
    "value_error": "is refused: {error}",
    **dict.fromkeys(("int_parsing", "int_type", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("float_parsing", "float_type", "finite_number"), "must be a number"),
    **dict.fromkeys(("bool_parsing", "bool_type"), "must be true or false"),
    **dict.fromkeys(("string_type", "string_unicode"), "must be text"),
    **dict.fromkeys(("dict_type", "model_type", "model_attributes_type"), "must be a set of named values"),
    "list_type": "must be a list",
    "json_invalid": "is not valid JSON",
}


def sentences(errors: Iterable[Mapping[str, Any]], name: Callable[[str], str] = str) -> list[str]:
    """One for each of pydantic's errors. `name` turns a field's dotted path into what the user calls it."""
    found = []
    for error in errors:
        path = ".".join(str(part) for part in error["loc"] if part not in ("body", "query"))
        limits = {k: f"{v:g}" if isinstance(v, float) else v for k, v in error.get("ctx", {}).items()}
        fault = _FAULTS.get(error["type"], "has a value that cannot be used").format_map(limits)
        # A JSON key may hold half a surrogate pair, which no response could encode.
        found.append(f"{name(path) or 'The input'} {fault.rstrip('.')}.".encode(errors="replace").decode())
    return found


def checked[Checked: BaseModel](model: type[Checked], values: dict[str, Any]) -> Checked:
    """A caller's keyword arguments. Raises `InputError` with each mistake named."""
    if unknown := [name for name in values if name not in model.model_fields]:
        remedy = f"Choose from {', '.join(model.model_fields)}."
        raise InputError(Problem(f"{name} is not an option here.", remedy) for name in unknown)
    try:
        return model(**values)
    except ValidationError as error:
        raise InputError(map(Problem, sentences(error.errors()))) from None
