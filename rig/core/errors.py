"""Errors meant for users. Each message names the cause and the remedy, on one line."""


class RigError(Exception):
    """Shown as it is, never as a traceback."""


class InputError(RigError):
    """A file, option or request cannot be used."""


class TooLargeError(InputError):
    """An input is past a stated limit."""


class NoScaleError(InputError):
    """What was asked for needs millimetres."""


class DamagedError(InputError):
    """A stored file is not as the rig wrote it."""


class NotFoundError(RigError):
    """No such scan, file or model."""


class BusyError(RigError):
    """The request is fine, but not now."""


class DiskFullError(RigError):
    """There is no room for what was asked."""


class HardwareError(RigError):
    """The camera or the lights failed."""


class StoppingError(RigError):
    """The daemon is being stopped."""


class CancelledError(RigError):
    """Raised from a progress callback to stop the work that called it."""
