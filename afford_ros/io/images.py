"""Pictures in files."""

import io
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps

from afford_ros.arrays import Floats, Pixels
from afford_ros.errors import AffordError
from afford_ros.io.files import replacing
from afford_ros.pixels import check_size

# Pillow warns of large pictures that `check_size` is about to refuse.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".ppm", ".pgm")


def open_image(source: Path | BinaryIO, upright: bool = True) -> Image.Image:
    """Decode a picture in the mode that it was saved in. `upright` applies its EXIF rotation."""
    name = source if isinstance(source, Path) else "the compressed image"
    try:
        with Image.open(source) as image:
            check_size(*image.size)
            image.load()
            if upright:
                ImageOps.exif_transpose(image, in_place=True)
            return image
    except Image.UnidentifiedImageError:
        raise AffordError(f"cannot read {name}: not a picture in a known format") from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise AffordError(f"cannot read {name}: {getattr(error, 'strerror', 0) or error}") from None


def load_rgb(source: Path | BinaryIO, upright: bool = True) -> Pixels:
    """Read a picture as RGB. Transparent parts become white, as viewers show them."""
    image = open_image(source, upright)
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def load_depth(path: Path) -> Floats:
    """Read a 16-bit PNG of millimetres as metres. Holes are 0."""
    image = open_image(path)
    if not image.mode.startswith("I"):
        raise AffordError(f"{path} is not a depth image: expected a 16-bit PNG in millimetres")
    return np.asarray(image).astype(np.float32) / 1000


def encode(rgb: Pixels, file_format: str, **options: object) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(rgb).save(buffer, file_format, **options)
    return buffer.getvalue()


def save_rgb(path: Path, rgb: Pixels) -> None:
    try:
        with replacing(path) as draft:
            Image.fromarray(rgb).save(draft)
    except (OSError, ValueError) as error:
        raise AffordError(f"cannot write {path}: {error}") from None
