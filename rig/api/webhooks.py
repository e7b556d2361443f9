"""The routes of webhooks, which only the owner may use."""

from fastapi import APIRouter

from rig.api.depends import WebhooksDep
from rig.station.webhooks import HookLine
from rig.system.hooks import Hook, NewHook

router = APIRouter(prefix="/webhooks", tags=["webhooks"])


@router.get("")
def list_webhooks(webhooks: WebhooksDep) -> list[HookLine]:
    return webhooks.lines()


@router.post("", status_code=201)
def add_webhook(webhooks: WebhooksDep, new: NewHook) -> Hook:
    """The `secret` that signs its messages is shown this once."""
    return webhooks.add(new)


@router.delete("/{webhook_id}", status_code=204)
def remove_webhook(webhooks: WebhooksDep, webhook_id: str) -> None:
    """With the messages that still wait for it."""
    webhooks.remove(webhook_id)
