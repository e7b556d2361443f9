"""Who may call. It is middleware, so that a stranger's upload is refused before it is read."""

import asyncio
from urllib.parse import quote, unquote

import segno
from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rig.api.depends import TokensDep
from rig.api.problems import problem
from rig.system.tokens import Holder, Power, Tokens, pairing_link

PREFIX = "/api/v1"
COOKIE = "rig_token"
MOST_JSON_BYTES = 2 * 2**20
MOST_UPLOAD_BYTES = 2 * 2**30
LONGEST_SILENCE_S = 30
MOST_PICTURE_BYTES = 64 * 2**20
PICTURES = "/drawings", "/logo"
UPLOADS = "/scans/import", "/evidence"
# The least power for each part of the API. Anything else needs VIEW to read and OPERATE to change.
PARTS = {
    "health": Power.NONE,
    "session": Power.VIEW,
    "doctor": Power.CALIBRATE,
    "calibration": Power.CALIBRATE,
    "tokens": Power.OWN,
    "webhooks": Power.OWN,
}
router = APIRouter(tags=["access"])


class Gate:
    def __init__(self, app: ASGIApp, tokens: Tokens) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        guarded = scope["type"] == "http" and scope["path"].startswith(f"{PREFIX}/")
        refusal = self._refusal(Request(scope), scope["path"].removeprefix(PREFIX)) if guarded else None
        try:
            await (refusal or self._app)(scope, _Impatient(receive) if guarded else receive, send)
        except HTTPException as error:
            await problem(error.status_code, error.detail, dict(error.headers or {}))(scope, receive, send)
        except ClientDisconnect:
            return

    def _refusal(self, request: Request, path: str) -> Response | None:
        needed = PARTS.get(path.split("/")[1], Power.VIEW if request.method in ("GET", "HEAD") else Power.OPERATE)
        held = self._tokens.power(offered(request))
        if held is Power.NONE and needed:
            detail = "The token is missing or wrong. Send `Authorization: Bearer TOKEN`; `rig pair` shows it."
            return problem(401, detail, {"WWW-Authenticate": "Bearer"})
        if held < needed:
            return problem(403, f"This needs a token that may {needed.name.lower()}. Ask the rig's owner for one.")
        if "transfer-encoding" in request.headers:
            return problem(411, "The body's size is not stated. Send Content-Length.")
        most = (
            MOST_UPLOAD_BYTES if path in UPLOADS else MOST_PICTURE_BYTES if path.endswith(PICTURES) else MOST_JSON_BYTES
        )
        if int(request.headers.get("content-length", 0)) > most:
            return problem(413, f"The body is over {most >> 20} MiB. Send less at a time.")
        return None


class _Impatient:
    """Gives up on a body that has stopped coming, which would hold its socket and its space for ever."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._expects_more = receive, True

    async def __call__(self) -> Message:
        try:
            message = await asyncio.wait_for(self._receive(), LONGEST_SILENCE_S if self._expects_more else None)
        except TimeoutError as error:
            detail = f"Nothing more arrived for {LONGEST_SILENCE_S} s. Check the network, and send it again."
            raise HTTPException(408, detail, {"Connection": "close"}) from error
        self._expects_more = message.get("more_body", False)
        return message


def offered(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    # SameSite does not tell ports apart, so another page on this host would get the cookie sent too.
    origin = request.headers.get("origin")
    if origin and origin.partition("://")[2] != request.headers.get("host"):
        return ""
    return unquote(request.cookies.get(COOKIE, ""))


@router.post("/session")
def start_session(tokens: TokensDep, request: Request, response: Response) -> dict[str, str]:
    """Trade the token for a cookie, which pictures and event streams can carry."""
    token, year_s, secure = offered(request), 365 * 24 * 3600, request.url.scheme == "https"
    response.set_cookie(
        COOKIE, quote(token, safe=""), year_s, path=PREFIX, secure=secure, httponly=True, samesite="strict"
    )
    return {"role": tokens.power(token).name.lower()}


@router.get("/tokens")
def list_tokens(tokens: TokensDep) -> list[Holder]:
    return tokens.holders()


@router.post("/tokens", status_code=201)
def grant_token(tokens: TokensDep, request: Request, holder: Holder) -> dict[str, str]:
    """The `token` is shown this once, with the `link` that pairs a tablet and its `qr_code` as a data URL."""
    link = pairing_link(str(request.base_url), token := tokens.grant(holder))
    return {"token": token, "link": link, "qr_code": segno.make_qr(link).svg_data_uri(scale=6, light="white")}


@router.delete("/tokens/{name}", status_code=204)
def revoke_token(tokens: TokensDep, name: str) -> None:
    tokens.revoke(name)
