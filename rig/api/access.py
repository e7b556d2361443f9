"""Who may call. It is middleware, so that a stranger's upload is refused before it is read."""

from hmac import compare_digest
from urllib.parse import quote, unquote, urlsplit

from fastapi import APIRouter, Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from rig.api.problems import problem

PREFIX = "/api/v1"
COOKIE = "rig_token"
router = APIRouter(tags=["access"])


class Gate:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        guarded = scope["type"] == "http" and scope["path"].startswith(PREFIX) and scope["path"] != f"{PREFIX}/health"
        if guarded and not compare_digest(_offered(Request(scope)).encode(errors="replace"), self._token):
            detail = "The token is missing or wrong. Send `Authorization: Bearer TOKEN`; `rig pair` shows it."
            return await problem(401, detail, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        return await self._app(scope, receive, send)


def _offered(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    # SameSite does not tell ports apart, so another page on this host would get the cookie sent too.
    origin = request.headers.get("origin")
    if origin and urlsplit(origin).netloc != request.headers.get("host"):
        return ""
    return unquote(request.cookies.get(COOKIE, ""))


@router.post("/session", status_code=204)
def start_session(request: Request, response: Response) -> None:
    """Trade the token for a cookie, which pictures and event streams can carry."""
    year_s = 365 * 24 * 3600
    response.set_cookie(
        COOKIE, quote(_offered(request), safe=""), year_s, path=PREFIX, httponly=True, samesite="strict"
    )
