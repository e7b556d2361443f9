"""What several commands share."""

import socket
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from urllib.parse import quote

from typer import Option

from rig.core.errors import InputError

if TYPE_CHECKING:
    from rig.cli.client import Client

Json = Annotated[bool, Option("--json", help="One JSON object a line on standard output.")]
MmPerPx = Annotated[float | None, Option(help="The scale. Without one, or our card in view, there are no millimetres.")]
Span = Annotated[
    str | None, Option("--scale", metavar="X1,Y1,X2,Y2,MM", help="Two points in pixels, and the length between them.")
]
Distance = Annotated[float | None, Option(help="From the lens to the surface. The photo's EXIF gives the rest.")]
Encoding = Annotated[
    Literal["srgb", "linear"], Option(help="linear, for an industrial camera's frames that do not say so themselves.")
]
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
Part = Annotated[str | None, Option(help="The element's name, such as 'Pier 3'.")]
From = Annotated[str | None, Option("--from", help="A date or a time, such as 2027-05-04.")]
To = Annotated[str | None, Option("--to", help="A date counts to its end.")]


def daemon(data: Path | None, url: str | None) -> "Client":
    from rig.cli.client import Client
    from rig.system.settings import Settings

    return Client(Settings.given(data=data, url=url))


def stated(**values: object) -> dict[str, Any]:
    """Those options that were given. An empty text becomes the null that clears a value."""
    return {name: None if value == "" else value for name, value in values.items() if value is not None}


def segment(name: str) -> str:
    """As one part of a path, whatever it holds."""
    if not name.strip("."):
        raise InputError(f"'{name}' is no id. Copy one from the list.")
    return quote(name, safe="")


def need_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(f'This needs the `{extra}` extra. In the checkout: pip install ".[{extra}]"')


def reachable(host: str) -> str:
    """A listening address as it goes into a link."""
    return f"{socket.gethostname()}.local" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
