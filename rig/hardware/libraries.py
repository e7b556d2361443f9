"""Importing a maker's library when it is first needed. A desktop has none of them."""

import importlib
from typing import Any

from rig.core.errors import HardwareError

PI_EXTRA = 'Install the `pi` extra: pip install ".[pi]"'


def load(name: str, remedy: str) -> Any:
    try:
        return importlib.import_module(name)
    except Exception as error:  # One that was built for another Python or NumPy fails in many ways.
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            raise HardwareError(f"{name} is not installed. {remedy}.") from error
        raise HardwareError(f"{name} does not load ({type(error).__name__}: {error}). {remedy}.") from error
