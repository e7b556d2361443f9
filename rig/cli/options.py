"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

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
Exposure = Annotated[str | None, Option(help="As the standard names it, such as XC3. Needed for grades.")]
