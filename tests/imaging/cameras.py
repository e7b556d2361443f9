"""One picture, saved as cameras and editors save it. Each writer takes a path, and linear RGB from 0 to 1."""

import cv2
import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from PIL import Image, PngImagePlugin
from skimage.color import rgb2lab

from rig.imaging import srgb

D65 = 0.3127, 0.3290, 1
SRGB_TO_P3 = np.array([[0.8225, 0.1775, 0], [0.0332, 0.9668, 0], [0.0171, 0.0724, 0.9105]])
SRGB_TO_ADOBE = np.array([[0.7152, 0.2848, 0], [0, 1, 0], [0, 0.0412, 0.9588]])
SRGB_TO_2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
XYZ_TO_SRGB = 3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570
DISPLAY_P3 = imagecodecs.cms_profile(
    "rgb",
    whitepoint=D65,
    primaries=(0.68, 0.32, 1, 0.265, 0.69, 1, 0.15, 0.06, 1),
    transferfunction=srgb.decode(np.linspace(0, 1, 1024)).astype(np.float32),
)
LINEAR = imagecodecs.cms_profile("rgb", whitepoint=D65, primaries=(0.64, 0.33, 1, 0.3, 0.6, 1, 0.15, 0.06, 1), gamma=1)


def whole(shares, bits=8):
    return np.round(shares * (2**bits - 1)).astype(np.uint8 if bits == 8 else np.uint16)


def shown(light):
    return Image.fromarray(whole(srgb.encode(light)))


def heic(path, signal, bits=8, **options):
    pixels = whole(signal, 8 if bits == 8 else 16)  # The encoder cuts 16 bits to 10.
    image = pillow_heif.from_bytes("RGB" if bits == 8 else "RGB;16", pixels.shape[1::-1], pixels.tobytes())
    image.save(path, quality=90, enc_params={"preset": "ultrafast"}, **options)


def hdr_heic(path, light):
    power = (light @ SRGB_TO_2020.T * 406 / 10_000) ** (2610 / 16384)
    signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    heic(path, signal, 10, color_primaries=9, transfer_characteristics=16, matrix_coefficients=9, full_range_flag=1)


def phone_jpeg(path, light):
    """In Display P3, with a second, small picture after it."""
    photo = shown(light @ SRGB_TO_P3.T)
    photo.save(path, "MPO", save_all=True, append_images=[photo.reduce(4)], icc_profile=DISPLAY_P3, quality=95)


def dng(path, light, tags=()):
    """A preview, and under it a Bayer mosaic of 12 bits with a black level."""
    black, white, neutral = 256, 4095, (0.5, 1, 0.8)
    rows, columns = np.indices(light.shape[:2])
    mosaic = (light * neutral)[rows, columns, rows % 2 + columns % 2]

    def rationals(values):
        return [part for value in values for part in (round(value * 10_000), 10_000)]

    to_camera = np.reshape(XYZ_TO_SRGB, (3, 3)) * np.array(neutral)[:, None]
    about = [
        ("DNGVersion", "B", 4, (1, 4, 0, 0)),
        ("UniqueCameraModel", "s", 0, "Test camera"),
        ("ColorMatrix1", "2i", 9, rationals(to_camera.ravel())),
        ("AsShotNeutral", "2I", 3, rationals(neutral)),
        *tags,
    ]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50714, "H", 1, black), (50717, "H", 1, white)]
    with tifffile.TiffWriter(path) as file:
        file.write(np.asarray(shown(light).reduce(4)), subfiletype=1, subifds=1, extratags=about, metadata=None)
        raw = np.round(black + mosaic * (white - black)).astype(np.uint16)
        file.write(raw, photometric="cfa", extratags=sensor, metadata=None)


def preview_first(path, light, **options):
    with tifffile.TiffWriter(path) as file:
        file.write(np.asarray(shown(light).reduce(4)), subfiletype=1, metadata=None, **options)
        file.write(np.asarray(shown(light)), metadata=None)


def lab_tiff(path, light, bits, photometric):
    lab = rgb2lab(srgb.encode(light)) * ((2**bits - 1) / 100, 2 ** (bits - 8), 2 ** (bits - 8))
    if photometric == "icclab":
        lab[..., 1:] += 2 ** (bits - 1)
    tifffile.imwrite(path, lab.round().astype(int).astype(f"u{bits // 8}"), photometric=photometric)


def ycbcr_tiff(path, light, **options):
    pixels = np.asarray(shown(light).convert("YCbCr"))
    tifffile.imwrite(path, pixels, photometric="ycbcr", subsampling=(1, 1), **options)


def png_with_gamma(path, light, gamma):
    (chunks := PngImagePlugin.PngInfo()).add(b"gAMA", round(gamma * 100_000).to_bytes(4))
    Image.fromarray(whole(light**gamma)).save(path, pnginfo=chunks)


def grey(light):
    return light @ (0.299, 0.587, 0.114)


WRITERS = {
    "phone.jpg": phone_jpeg,
    "phone.heic": lambda path, light: heic(path, srgb.encode(light @ SRGB_TO_P3.T), icc_profile=DISPLAY_P3),
    "heic.jpg": lambda path, light: heic(path, srgb.encode(light)),
    "10 bits.heic": lambda path, light: heic(path, srgb.encode(light), 10),
    "hdr.hif": hdr_heic,
    "photo.avif": lambda path, light: shown(light).save(path, quality=90, speed=10),
    "photo.webp": lambda path, light: shown(light).save(path, quality=95),
    "raw.dng": dng,
    "dng.tif": dng,
    "preview first.tif": preview_first,
    "preview above.tif": lambda path, light: preview_first(path, light, subifds=1),
    "lab.tif": lambda path, light: lab_tiff(path, light, 8, "cielab"),
    "lab 16.tif": lambda path, light: lab_tiff(path, light, 16, "cielab"),
    "icc lab.tif": lambda path, light: lab_tiff(path, light, 8, "icclab"),
    "ycbcr.tif": ycbcr_tiff,
    "jpeg.tif": lambda path, light: tifffile.imwrite(path, np.asarray(shown(light)), compression="jpeg"),
    "cmyk.tif": lambda path, light: shown(light).convert("CMYK").save(path),
    "cmyk.jpg": lambda path, light: shown(light).convert("CMYK").save(path, quality=95),
    "linear.tif": lambda path, light: tifffile.imwrite(path, whole(light, 16), iccprofile=LINEAR),
    "adobe.jpg": lambda path, light: Image.fromarray(whole((light @ SRGB_TO_ADOBE.T) ** (256 / 563))).save(
        path, icc_profile=imagecodecs.cms_profile("adobergb"), quality=95
    ),
    "gamma.png": lambda path, light: png_with_gamma(path, light, 1 / 1.4),
    "grey linear.tif": lambda path, light: tifffile.imwrite(
        path, whole(grey(light), 16), iccprofile=imagecodecs.cms_profile("gray", gamma=1)
    ),
    "grey negative.tif": lambda path, light: tifffile.imwrite(
        path, ~whole(srgb.encode(grey(light))), photometric="miniswhite"
    ),
    "grey 16.pgm": lambda path, light: cv2.imwrite(path, whole(srgb.encode(grey(light)), 16)),
}
