"""Calling the daemon."""

from typing import Any

import httpx

from rig.core.errors import RigError
from rig.station.settings import Settings


class Client:
    def __init__(self, settings: Settings) -> None:
        self._url, self._token = settings.known_url(), settings.known_token()

    def call(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        try:
            response = httpx.request(
                method,
                f"{self._url}/api/v1{path}",
                headers={"Authorization": f"Bearer {self._token}"},
                timeout=httpx.Timeout(600, connect=5),
                trust_env=False,  # A proxy would be shown the token.
                **arguments,
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise RigError(f"No rig answers at {self._url}. Start it with `rig serve`, or give --url.") from error
        if response.headers.get("content-type") == "application/problem+json":
            raise RigError(response.json()["detail"])
        if not response.is_success:
            raise RigError(f"{self._url} answered {response.status_code}. Check that it is a rig, and read its log.")
        return response
