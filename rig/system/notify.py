"""Telling systemd that we are ready, and that we are still making progress."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, suppress(OSError):
            systemd.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)


def feed_watchdog(healthy: Callable[[], bool]) -> None:
    """From now on, for as long as `healthy` holds. When it stops holding, systemd restarts us."""

    def feed(every_s: float) -> None:
        while True:
            if healthy():
                notify("WATCHDOG=1")
            time.sleep(every_s)

    if limit_us := os.environ.get("WATCHDOG_USEC"):
        threading.Thread(target=feed, args=[int(limit_us) / 3e6], name="watchdog", daemon=True).start()
