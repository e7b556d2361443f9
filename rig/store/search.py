"""Searching as people type: words in any order, case or accent, and numbers that match only as a whole."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

TOKEN = re.compile(r"\d+|[^\W\d_]+")
SHORTEST_ID_PART = 6
"""Shorter runs of digits and letters occur in many ids by chance."""


@dataclass(frozen=True)
class Searchable:
    scan_id: str
    text: str
    """Each field on a line of its own, as plain words and numbers with a space between them."""

    @classmethod
    def of(cls, scan_id: str, fields: Iterable[str | None]) -> "Searchable":
        return cls(scan_id, "\n".join(" ".join(_tokens(field)) for field in fields if field))


class Query:
    def __init__(self, typed: str) -> None:
        self._typed, self._tokens = typed.strip().casefold(), _tokens(typed)

    def finds(self, scan: Searchable) -> bool:
        if not self._typed:
            return True
        if len(self._typed) >= SHORTEST_ID_PART and self._typed in scan.scan_id:
            return True
        pairs = zip(["", *self._tokens], self._tokens, strict=False)
        return bool(self._tokens) and all(_has(scan.text, before, token) for before, token in pairs)


def _has(text: str, before: str, token: str) -> bool:
    if not token.isdecimal():
        return token in text
    # In "Pier 1" the number is the pier's. It must not match the 1 of a spot on Pier 12.
    if before.isalpha() and (numbers := re.findall(rf"\b{before}\w* (\d+)", text)):
        return token in numbers
    return token in text.split()


def _tokens(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return [token.lstrip("0") or "0" for token in TOKEN.findall(plain)]
