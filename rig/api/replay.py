"""A change that is sent again with its Idempotency-Key is answered again, and not made again."""

import asyncio
import hashlib
from dataclasses import dataclass

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rig.api.access import PREFIX, UPLOADS, offered
from rig.api.problems import problem

MOST_KEPT = 64
"""A retry follows within a minute, and an answer may be a whole record."""
OWN_KEYS = tuple(PREFIX + path for path in ("/scans", *UPLOADS))
"""A scan keeps its key on disk, and evidence is the same however often it is imported."""


@dataclass(frozen=True)
class _Answer:
    request_sha256: str
    messages: asyncio.Task[list[Message]]


class Replay:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._answers: dict[tuple[str, str], _Answer] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_change = scope["type"] == "http" and scope["method"] in ("POST", "PUT", "PATCH", "DELETE")
        request = Request(scope, receive) if is_change and scope["path"].startswith(PREFIX) else None
        if not request or "idempotency-key" not in request.headers or scope["path"] in OWN_KEYS:
            await self._app(scope, receive, send)
            return

        name, body = (offered(request), request.headers["idempotency-key"]), await request.body()
        # A form gets a new boundary each time that it is sent.
        boundary = request.headers.get("content-type", "").partition("boundary=")[2].encode()
        asked = repr((scope["method"], scope["path"], scope["query_string"])).encode() + body.replace(boundary, b"")
        sha256 = hashlib.sha256(asked).hexdigest()
        if name not in self._answers:
            self._answers[name] = _Answer(sha256, asyncio.create_task(self._answer(name, scope, body)))
            if len(self._answers) > MOST_KEPT:
                del self._answers[next(iter(self._answers))]
        if (answer := self._answers[name]).request_sha256 != sha256:
            await problem(422, "That Idempotency-Key was used for another request. Give a new key.")(
                scope, receive, send
            )
            return
        for message in await asyncio.shield(answer.messages):
            await send(message)

    async def _answer(self, name: tuple[str, str], scope: Scope, body: bytes) -> list[Message]:
        """A request that failed changed nothing, so it may be tried again."""
        incoming, messages = asyncio.Queue[Message](), list[Message]()
        incoming.put_nowait({"type": "http.request", "body": body})

        async def keep(message: Message) -> None:
            messages.append(message)

        try:
            await self._app(scope, incoming.get, keep)
        finally:
            if not messages or messages[0]["status"] >= 400:
                self._answers.pop(name, None)
        return messages
