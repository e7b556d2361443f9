"""The owner's webhooks, and one signed call to one of them, as Standard Webhooks has it."""

import base64
import hmac
import secrets
import ssl
from typing import Annotated, Literal

import httpx
from pydantic import Field, field_validator

from rig.core.documents import Data
from rig.core.places import RecordId, new_id

BOOK, OUTBOXES = "webhooks.json", "outboxes"
SECRET_PREFIX = "whsec_"
LONGEST_WAIT_S = 15
Alarm = Literal["unusable", "poor", "grown"]


class NewHook(Data):
    url: str = Field(max_length=2000)
    on: Annotated[tuple[Alarm, ...], Field(min_length=1, max_length=3)] = ("unusable", "poor", "grown")

    @field_validator("url")
    @classmethod
    def _can_be_called(cls, url: str) -> str:
        try:
            parts = httpx.URL(url)
            is_usable = parts.scheme in ("http", "https") and parts.host and 0 < (parts.port or 80) < 2**16
        except (httpx.InvalidURL, UnicodeError):
            is_usable = False
        if not is_usable or " " in url:
            raise ValueError("give an address such as https://example.com/rig")
        if parts.userinfo:
            raise ValueError("leave the name and password out, since the signature shows who calls")
        return url


class Hook(NewHook):
    id: RecordId
    secret: str = Field(repr=False)

    @classmethod
    def made_from(cls, new: NewHook) -> "Hook":
        return cls(**dict(new), id=new_id(), secret=SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode())


class HookBook(Data):
    format: Literal[2] = 2
    hooks: tuple[Hook, ...] = ()


class Message(Data):
    id: str
    body: str


class Failure(Data):
    reason: str
    was_answered: bool


def signature(secret: str, message: Message, time_s: int) -> str:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    return (
        "v1," + base64.b64encode(hmac.digest(key, f"{message.id}.{time_s}.{message.body}".encode(), "sha256")).decode()
    )


def deliver(hook: Hook, message: Message, time_s: int) -> Failure | None:
    headers = {
        "content-type": "application/json",
        "user-agent": "concrete-rig",
        "webhook-id": message.id,
        "webhook-timestamp": str(time_s),
        "webhook-signature": signature(hook.secret, message, time_s),
    }
    limits = {"timeout": httpx.Timeout(LONGEST_WAIT_S).as_dict()}
    request = httpx.Request("POST", hook.url, headers=headers, content=message.body, extensions=limits)
    try:
        # A bare transport follows no redirect, knows no proxy, and does not log the address, which may hold a key.
        with httpx.HTTPTransport(verify=ssl.create_default_context()) as transport:
            (response := transport.handle_request(request)).close()
    except (httpx.HTTPError, OSError, UnicodeError) as error:
        return Failure(reason=f"It did not answer ({error}). Check the network and the address.", was_answered=False)
    if response.is_success:
        return None
    remedy = "Give the address that it redirects to" if response.is_redirect else "Check the receiver"
    return Failure(reason=f"It answered {response.status_code}. {remedy}.", was_answered=True)
