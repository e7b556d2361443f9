"""What several commands share."""

import socket
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from rig.core.errors import InputError

Json = Annotated[bool, Option("--json", help="One JSON object a line on standard output.")]
Scale = Annotated[float | None, Option(help="The scale. Without one, no millimetres are given.")]
Lens = Annotated[Path | None, Option(help="OpenCV YAML of the lens, to undistort with.")]
Out = Annotated[Path | None, Option(help="A folder for each input's overlay picture and record.")]
Data = Annotated[
    Path | None, Option(help="The rig's data folder. Also RIG_DATA.", show_default="the user's data folder")
]
Url = Annotated[
    str | None, Option(help="Where the daemon listens. Also RIG_URL.", show_default="where it last started")
]
Standard = Annotated[str, Option(help="aashto, aci, en1992, or your own table: its name or its file.")]
Element = Annotated[str | None, Option(help="reinforced or prestressed. Needed for grades.")]
Exposure = Annotated[str | None, Option(help="As the standard names it, such as XC3. AASHTO needs none.")]


def need_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(f'This needs the `{extra}` extra. In the checkout: pip install ".[{extra}]"')


def reachable(host: str) -> str:
    """A listening address as it goes into a link."""
    return f"{socket.gethostname()}.local" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
