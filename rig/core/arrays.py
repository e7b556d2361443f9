"""Names for arrays. Images are indexed [y, x]; points are rows of (x, y)."""

from typing import Any

from numpy.typing import NDArray

# OpenCV's stubs lose the dtype at every call, so these names tell the reader and bind no checker.
Array = NDArray[Any]
U8 = NDArray[Any]
U16 = NDArray[Any]
Floats = NDArray[Any]
Mask = NDArray[Any]
Points = NDArray[Any]
