"""The owner's commands for webhooks."""

from enum import StrEnum
from typing import Annotated

import typer

from rig.cli import options, show
from rig.cli.show import Record

app = typer.Typer(help="Have the rig call you when a scan is unusable, poor or grown.", no_args_is_help=True)


class Alarm(StrEnum):
    UNUSABLE = "unusable"
    POOR = "poor"
    GROWN = "grown"


@app.command()
def add(
    receiver: Annotated[str, typer.Argument(metavar="URL")],
    on: Annotated[list[Alarm] | None, typer.Option(help="Give it once for each.", show_default="all three")] = None,
    data: options.Data = None,
    url: options.Url = None,
    json: options.Json = False,
) -> None:
    """Print its id, and the secret that signs its messages. That is shown this once."""
    hook = options.daemon(data, url).call("POST", "/webhooks", json={"url": receiver, "on": on or list(Alarm)})
    show.one(hook, json, lambda hook: print(f"Id: {hook['id']}\nSecret: {hook['secret']}"))


@app.command("list")
def list_webhooks(data: options.Data = None, url: options.Url = None, json: options.Json = False) -> None:
    """With what waits for each, and why."""
    show.many(options.daemon(data, url).call("GET", "/webhooks"), json, _webhooks)


@app.command()
def remove(
    webhook: Annotated[str, typer.Argument(metavar="ID")], data: options.Data = None, url: options.Url = None
) -> None:
    """With the messages that still wait for it."""
    options.daemon(data, url).call("DELETE", f"/webhooks/{options.segment(webhook)}")


def _webhooks(hooks: list[Record]) -> None:
    for hook in hooks:
        print(f"{hook['id']}  {hook['url']}  on {', '.join(hook['on'])}")
        if hook["waiting"]:
            print(f"  {hook['waiting']} waiting. {hook['last_error'] or ''}".rstrip())
