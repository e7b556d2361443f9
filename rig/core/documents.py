"""Strict data, and reading it from the files that people edit and from those that the rig stores."""

import hashlib
import json
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from rig.core.errors import DamagedError, InputError


class Data(BaseModel):
    """Frozen, finite, and intolerant of unknown keys: a misspelt setting must not be ignored."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


D = TypeVar("D", bound=Data)
SEAL = ',"checksum":"'


def read_document(path: Path, kind: type[D]) -> D:
    parse = json.loads if path.suffix == ".json" else tomllib.loads
    try:
        return kind.model_validate(parse(_unsealed(path.read_text("utf-8-sig"), path.name)))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error, kind)}") from error
    except ValueError as error:
        raise InputError(f"{path} has a syntax error: {error}. Correct that line.") from error


def sealed(data: Data) -> str:
    """As JSON whose last key is the SHA-256 of the rest, so that content and checksum are written in one step."""
    text = data.model_dump_json()
    return f'{text.removesuffix("}")}{SEAL}{_digest(text)}"}}'


def parse_stored(content: bytes, kind: type[D], name: str) -> D:
    """Of what the rig wrote. Only files of format 1 have no checksum."""
    try:
        text = content.decode("utf-8-sig")
        data = kind.model_validate_json(_unsealed(text, name))
    except (UnicodeError, ValidationError) as error:
        raise DamagedError(f"{name} is damaged, or from a later release. Restore it from a copy.") from error
    if getattr(data, "format", 1) > 1 and SEAL not in text:
        raise DamagedError(f"{name} has been changed since the rig wrote it. Restore it from a copy.")
    return data


def read_stored(path: Path, kind: type[D], name: str | None = None) -> D:
    name = name or path.name
    try:
        return parse_stored(path.read_bytes(), kind, name)
    except OSError as error:
        raise DamagedError(f"{name} cannot be read: {error.strerror}. Restore it from a copy.") from error


def _unsealed(text: str, name: str) -> str:
    body, seal, end = text.rpartition(SEAL)
    if not seal:
        return text
    if end.rstrip() != f'{_digest(body + "}")}"}}':
        raise DamagedError(f"{name} is damaged: it does not match its checksum. Restore it from a copy.")
    return body + "}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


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
