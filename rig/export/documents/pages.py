"""A report as plain data, and its setting by Typst. Nothing that a person typed is ever markup."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from rig.core.findings import Grade
from rig.export.documents import words
from rig.export.documents.figures import colour_of
from rig.export.units import Units

Block = dict[str, Any]
"""report.typ has a function for each `is`."""
Cell = str | Block
WORD = re.compile("[!-~\u00a1-\u052f]+")
"""Of Latin, Greek or Cyrillic, which break only at spaces."""
LETTERS_A_LINE, LETTERS_A_TITLE = 108, 22
"""Small ones, across a table and beside the logo."""
CAPITAL = 1.4
"""As wide as so many small letters, at the most."""
TYPESET = "import typst; typst.compile('report.typ', output='report.pdf')"
NOT_PRINTED = "is", "colour", "lines"
SAID_IN_THE_METHOD = "is unverified against"


def heading(text: str, level: int = 1) -> Block:
    return {"is": "heading", "text": text, "level": level}


def paragraph(text: str, style: str = "plain") -> Block:
    return {"is": "paragraph", "text": text, "style": style}


def facts(pairs: dict[str, str]) -> Block:
    return {"is": "facts", "pairs": [pair for pair in pairs.items() if pair[1]]}


def chip(grade: Grade | None) -> Block:
    return {"is": "chip", "text": words.graded(grade), "colour": colour_of(grade)}


def table(columns: dict[str, float], rows: Sequence[Sequence[Cell]], figures: Iterable[str] = ()) -> Block:
    """`columns` gives each heading's share of the width. `figures` are set flush right. An empty column is left out."""
    headings, right = list(columns), set(figures)
    kept = [number for number in range(len(headings)) if any(row[number] for row in rows)]
    share = LETTERS_A_LINE / (sum(columns[headings[each]] for each in kept) or 1)
    letters = {each: share * columns[headings[each]] - 1 for each in kept}
    return {
        "is": "table",
        "columns": [(headings[each], columns[headings[each]], headings[each] in right) for each in kept],
        "rows": [[_breakable(row[each], letters[each]) for each in kept] for row in rows],
    }


class Pages:
    """What the parts of one report share: its pictures, and its cautions."""

    def __init__(self, units: Units) -> None:
        self._units = units
        self._pictures: dict[bytes, str] = {}
        self.cautions: dict[str, int] = {}
        self.missing: list[str] = []

    def picture(self, content: bytes, suffix: str = ".jpg") -> str:
        return self._pictures.setdefault(content, f"{len(self._pictures)}{suffix}")

    def cite(self, sentences: Iterable[str | None]) -> str:
        """The numbers of some of the rig's sentences, each of which is printed once."""
        said = [self._units.sentence(each) for each in sentences if each and SAID_IN_THE_METHOD not in each]
        numbers = {self.cautions.setdefault(each, len(self.cautions) + 1) for each in said}
        return ", ".join(map(str, sorted(numbers)))

    def pdf(self, content: dict[str, Any]) -> bytes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for picture, file in self._pictures.items():
                (folder / file).write_bytes(picture)
            (folder / "content.json").write_text(json.dumps(_breakable(content, LETTERS_A_TITLE)))
            (folder / "report.typ").write_bytes(Path(__file__).with_name("report.typ").read_bytes())
            # In a process of its own, since Typst would keep a large report's gigabyte for as long as the daemon ran.
            subprocess.run([sys.executable, "-c", TYPESET], cwd=folder, check=True)
            return (folder / "report.pdf").read_bytes()


def _breakable(content: Any, letters: float) -> Any:
    """A word that would overrun a line of so many letters may break anywhere."""

    def fitted(match: re.Match[str]) -> str:
        word = match[0]
        is_long = len(word) + (CAPITAL - 1) * sum(map(str.isupper, word)) > letters
        return "\u200b".join(word) if is_long else word

    if isinstance(content, dict):
        return {name: value if name in NOT_PRINTED else _breakable(value, letters) for name, value in content.items()}
    if isinstance(content, list | tuple):
        return [_breakable(each, letters) for each in content]
    return WORD.sub(fitted, content) if isinstance(content, str) else content
