"""Strict data, and reading it from the TOML and JSON files that people edit."""

import json
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from rig.core.errors import InputError


class Data(BaseModel):
    """Frozen, finite, and intolerant of unknown keys: a misspelt setting must not be ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


D = TypeVar("D", bound=Data)


def read_document(path: Path, kind: type[D]) -> D:
    parse = json.loads if path.suffix == ".json" else tomllib.loads
    try:
        return kind.model_validate(parse(path.read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error, kind)}") from error
    except ValueError as error:
        raise InputError(f"{path} has a syntax error: {error}. Correct that line.") from error


def checked(kind: type[D], /, **values: object) -> D:
    """Data from a command's options."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(explain(error, kind)) from error


def explain(error: ValidationError, kind: type[BaseModel]) -> str:
    """The first fault as one line. An unknown key comes first, since it explains a missing one."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        schema = kind.model_json_schema()
        known = {name for part in [schema, *schema.get("$defs", {}).values()] for name in part.get("properties", ())}
        guesses = get_close_matches(str(fault["loc"][-1]).lower(), known - {fault["loc"][-1]}, n=1)
        return f"unknown key '{key}'. " + (f"Did you mean '{guesses[0]}'?" if guesses else "Remove it.")
    if fault["type"] == "missing":
        return f"key '{key}' is missing. Add it."
    reason = fault["msg"].removeprefix("Value error, ")
    return f"'{key}' is wrong: {reason}. Correct it." if key else f"{reason}."
