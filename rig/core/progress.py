"""How long work reports itself, and how it is stopped."""

from collections.abc import Callable

Report = Callable[[str], None]
"""Called with the name of each step as it starts. It may raise `CancelledError`."""


def ignore(step: str) -> None:
    """For callers who do not watch."""
