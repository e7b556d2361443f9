"""Errors become responses here, all in the one shape of RFC 9457."""

import logging
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from rig.core import files
from rig.core.errors import BusyError, DiskFullError, InputError, NotFoundError, RigError, TooLargeError

log = logging.getLogger(__name__)
STATUSES = {TooLargeError: 413, InputError: 422, NotFoundError: 404, BusyError: 409, DiskFullError: 507, RigError: 503}


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail.encode(errors="replace").decode(),
    }
    return JSONResponse(body, status, headers, media_type="application/problem+json")


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(RigError)
    def ours(request: Request, error: RigError) -> JSONResponse:
        return problem(next(status for kind, status in STATUSES.items() if isinstance(error, kind)), str(error))

    @app.exception_handler(OSError)
    def disk(request: Request, error: OSError) -> JSONResponse:
        log.error("%s %s failed: %s", request.method, request.url.path, error)
        return problem(507 if files.is_full(error) else 503, files.in_words(error))

    @app.exception_handler(RequestValidationError)
    def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        return problem(422, f"{where}: {fault['msg']}. /docs shows what the call takes.")

    @app.exception_handler(HTTPException)
    def other(request: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, dict(error.headers or {}))
