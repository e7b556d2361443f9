"""The lights of a scan. A lamp is named for the side of the image that it stands on."""

from enum import StrEnum


class Light(StrEnum):
    R = "R"
    D = "D"
    L = "L"
    U = "U"
    A = "A"
    DARK = "dark"


ARMS = (Light.R, Light.D, Light.L, Light.U)
STACK_ORDER = (*ARMS, Light.A)
# In image axes, where y grows downward.
ARM_SIDES = {Light.R: (1, 0), Light.D: (0, 1), Light.L: (-1, 0), Light.U: (0, -1)}
