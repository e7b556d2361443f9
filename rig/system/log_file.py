"""The daemon's own copy of its log. Its user may not read the system's journal, and a bug report needs it."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from rig.core import files

NAME = "log.txt"
MOST_BYTES = 2**19
"""Of each of two files: some thousands of scans."""


class _Handler(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """The disk is full or failing. The health says so, and the line is still on standard error."""


def keep_log(data: Path) -> None:
    files.make_folder(data)
    handler = _Handler(data / NAME, maxBytes=MOST_BYTES, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)


def read_log(data: Path) -> str:
    """Oldest first."""
    text = ""
    for name in (f"{NAME}.1", NAME):
        with suppress(OSError):
            text += (data / name).read_text("utf-8", errors="replace")
    return text
