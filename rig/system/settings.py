"""Where a rig keeps its data, and how its clients find and enter it. Light enough for any command."""

import secrets
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict

from rig.core import files
from rig.core.errors import DamagedError, InputError


class Settings(BaseSettings):
    """Each can be set in the environment: RIG_DATA, RIG_TOKEN, RIG_URL, RIG_CERTIFICATE."""

    model_config = SettingsConfigDict(env_prefix="RIG_", env_ignore_empty=True)

    data: Path = Field(default_factory=lambda: user_data_path("concrete-rig"))
    token: str | None = None
    url: str | None = None
    certificate: Path | None = None
    """To trust, where the rig serves TLS with one that it signed itself."""

    @classmethod
    def given(cls, **options: object) -> "Settings":
        """Options that were left out fall to the environment."""
        return cls(**{name: value for name, value in options.items() if value is not None})  # type: ignore[arg-type]

    @property
    def models(self) -> Path:
        return self.data / "models"

    @property
    def standards(self) -> Path:
        return self.data / "standards"

    def make_token(self) -> str:
        if not self.token and not (self.data / "token").exists():
            files.write_text(self.data / "token", secrets.token_urlsafe(24) + "\n", mode=0o600)
        return self.known_token()

    def usable_token(self) -> str | None:
        """A rig without one still starts, so that it can say what is wrong."""
        try:
            return self.make_token()
        except (InputError, OSError):
            return None

    def known_token(self) -> str:
        if not self.token and not (self.data / "token").is_file():
            raise InputError(f"There is no token in {self.data}. Start `rig serve` first, or give --data or RIG_TOKEN.")
        token = (self.token or (self.data / "token").read_text("utf-8-sig", errors="replace")).strip()
        if not token or not token.isprintable() or "\N{REPLACEMENT CHARACTER}" in token:
            raise DamagedError(
                "The rig's own token is empty or damaged, so it lets nobody in. Delete the file 'token' in the data "
                "folder, restart the rig, and pair its tablets again."
            )
        return token

    def announce(self, url: str) -> None:
        with suppress(OSError):  # A full disk must not stop the start.
            files.write_text(self.data / "url", url + "\n")

    def known_url(self) -> str:
        if not self.url and not (self.data / "url").is_file():
            raise InputError(f"No rig has served {self.data}. Start `rig serve` first, or give --data or --url.")
        return (self.url or (self.data / "url").read_text()).strip().rstrip("/")
