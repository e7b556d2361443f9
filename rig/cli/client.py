"""Calling the daemon."""

import json
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from rig.core import files
from rig.core.errors import InputError, RigError
from rig.system.settings import Settings


class Client:
    def __init__(self, settings: Settings) -> None:
        self._url = settings.known_url()
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {settings.known_token()}"},
            timeout=httpx.Timeout(900, connect=5),
            verify=ssl.create_default_context(cafile=settings.certificate) if self._url.startswith("https") else False,
            trust_env=False,  # A proxy would be shown the token.
        )

    def call(self, method: str, path: str, **arguments: Any) -> Any:
        """The answer's JSON, if it has any."""
        try:
            json.dumps(arguments.get("json"), allow_nan=False, ensure_ascii=False).encode()
        except ValueError as error:
            raise InputError("An option is no finite number, or no UTF-8 text. Correct it.") from error
        with self._stream(method, path, **arguments) as response:
            return response.json() if response.read() else None

    def download(self, path: str, target: Path, **params: object) -> None:
        given = {name: value for name, value in params.items() if value is not None}
        with self._stream("GET", path, params=given) as response:
            target.parent.mkdir(parents=True, exist_ok=True)
            with files.durably(target) as file:
                file.writelines(response.iter_bytes())

    @contextmanager
    def _stream(self, method: str, path: str, **arguments: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, f"{self._url}/api/v1{path}", **arguments) as response:
                if not response.is_success:
                    ours = response.read() and response.headers.get("content-type") == "application/problem+json"
                    raise RigError(
                        response.json()["detail"]
                        if ours
                        else f"{self._url} answered {response.status_code}. Check that it is a rig."
                    )
                yield response
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise RigError(
                f"No rig answers at {self._url} ({error}). Start it with `rig serve`, or give --url."
            ) from error


@contextmanager
def connected(data: Path | None, url: str | None, profile: str | None = None) -> Iterator[Client]:
    """The running daemon; or, given a profile, one of our own for as long as the command lasts."""
    settings = Settings.given(data=data, url=url)
    if profile is None:
        yield Client(settings)
        return

    import socket

    from rig.api.server import Server
    from rig.core.profile import load_profile
    from rig.station.station import Station

    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = Server(Station(load_profile(profile), settings))
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield Client(settings.model_copy(update={"url": f"http://127.0.0.1:{listener.getsockname()[1]}"}))
        finally:
            server.should_exit = True
            thread.join()
