"""Undistortion, and the OpenCV YAML file that describes a lens."""

import unicodedata
from pathlib import Path

import cv2
from pydantic import ValidationError

from rig.core.arrays import Array
from rig.core.calibration import Lens
from rig.core.cores import once_for_the_last
from rig.core.errors import InputError


def undistort(image: Array, lens: Lens | None, out: Array | None = None) -> Array:
    """The same size and camera matrix, so the scale at the centre is kept."""
    if lens is None:
        if out is not None:
            out[...] = image
        return image
    height, width = image.shape[:2]
    if (width, height) != (lens.width_px, lens.height_px):
        raise InputError(
            f"The lens was calibrated on {lens.width_px}x{lens.height_px} frames, but this one is "
            f"{width}x{height}. Calibrate at this size, or leave the lens out."
        )
    # A black margin would be a dark line; the frame's own mean is only a faint edge.
    return cv2.remap(image, *sensor_places_px(lens), cv2.INTER_LINEAR, out, borderValue=cv2.mean(image[::32, ::32]))


def undistort_shrunk(image: Array, lens: Lens | None, shrunk: int) -> Array:
    """The same for a copy of the frame that is so many times smaller."""
    if lens is None:
        return image
    matrix = lens.matrix()
    matrix[:2] /= shrunk
    matrix[:2, 2] += (1 / shrunk - 1) / 2  # Coordinates start in the middle of a pixel, which has grown.
    places = cv2.initUndistortRectifyMap(matrix, lens.coefficients(), None, matrix, image.shape[1::-1], cv2.CV_32FC1)
    return cv2.remap(image, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


@once_for_the_last
def sensor_places_px(lens: Lens) -> tuple[Array, Array]:
    """For each pixel of the undistorted frame, its x and its y on the sensor."""
    size, matrix = (lens.width_px, lens.height_px), lens.matrix()
    # Floats: OpenCV 5 remaps with them over twice as fast as with fixed point.
    return cv2.initUndistortRectifyMap(matrix, lens.coefficients(), None, matrix, size, cv2.CV_32FC1)


def read_lens(path: Path) -> Lens:
    try:
        # Pasted from a web page, it may hold no-break spaces, which OpenCV takes for part of a key.
        text = unicodedata.normalize("NFKC", path.read_text("utf-8-sig"))
        file = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        (fx, _, cx), (_, fy, cy), _ = file.getNode("camera_matrix").mat().tolist()
        return Lens(
            width_px=_size_px(path, file, "image_width"),
            height_px=_size_px(path, file, "image_height"),
            focal_px=(fx, fy),
            centre_px=(cx, cy),
            distortion=tuple(file.getNode("distortion_coefficients").mat().ravel().tolist()),
        )
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (cv2.error, SystemError, AttributeError, ValueError, ValidationError) as error:
        raise InputError(
            f"{path} is not a lens file. Give OpenCV YAML with camera_matrix, distortion_coefficients, "
            "image_width and image_height."
        ) from error


def _size_px(path: Path, file: cv2.FileStorage, key: str) -> int:
    node = file.getNode(key)
    if not (node.isInt() or node.isReal()):
        raise InputError(f"{path} has no number for {key}. Give the size of the frames that it was calibrated on.")
    return int(node.real())


def write_lens(path: Path, lens: Lens) -> None:
    file = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    file.write("image_width", lens.width_px)
    file.write("image_height", lens.height_px)
    file.write("camera_matrix", lens.matrix())
    file.write("distortion_coefficients", lens.coefficients()[None])
    path.write_text(file.releaseAndGetString())
