"""One picture in each encoding that cameras send."""

import array

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image

from afford_ros.io.images import encode

PLAIN = [f"{order}{bits}" for order in ("rgb", "bgr", "rgba", "bgra") for bits in (8, 16)]
BAYER = [f"bayer_{p}{bits}" for p in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)]
YUV = ["yuv422", "yuv422_yuy2", "uyvy", "yuyv", "nv12", "nv21"]
COLOUR = [*PLAIN, *BAYER, *YUV, "8UC3", "8UC4"]
FORMATS = ["jpg", "jpeg", "png", "bgr8; jpeg compressed bgr8", "rgb8; png compressed bgr8"]


def samples_of(rgb, encoding):
    name = {"8UC3": "bgr8", "8UC4": "bgra8"}.get(encoding, encoding)
    if name in ("nv12", "nv21"):
        luma, chroma = np.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420), [len(rgb)])
        planes = chroma.reshape(2, -1)[:: 1 if name == "nv12" else -1]
        return np.vstack([luma, planes.T.reshape(-1, rgb.shape[1])])
    if name in YUV:
        first = name in ("yuv422", "uyvy")
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_UYVY if first else cv2.COLOR_RGB2YUV_YUY2)
    order = name.rstrip("816")
    if order == "mono":
        pixels = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    elif order.startswith("bayer"):
        rows, columns = np.indices(rgb.shape[:2])
        pattern = np.array(["rgb".index(letter) for letter in order[-4:]]).reshape(2, 2)
        pixels = rgb[rows, columns, pattern[rows % 2, columns % 2]]
    else:
        pixels = np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])
        pixels = pixels[..., ["rgba".index(letter) for letter in order]]
    # The low byte differs from the high one, so that a wrong byte order shows.
    return pixels.astype(np.uint16) * 256 + 128 if name.endswith("16") else pixels


def image_of(rgb, encoding, big_endian=False, padding=0, **fields):
    pixels = samples_of(rgb, encoding)
    pixels = np.ascontiguousarray(pixels.byteswap() if big_endian else pixels)
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)))
    size = {"height": len(rgb), "width": rgb.shape[1], "step": rows.shape[1]}
    data = array.array("B", rows.tobytes())
    return Image(
        encoding=encoding, is_bigendian=int(big_endian), **({"data": data} | size | fields)
    )


def compressed_of(rgb, text, **fields):
    data = encode(rgb, "PNG") if "png" in text else encode(rgb, "JPEG", quality=95)
    return CompressedImage(format=text, data=array.array("B", data), **fields)


def bad_frames(rgb):
    """Each with the words that its error must hold."""
    return {
        "depth image": Image(
            encoding="16UC1", height=2, width=2, step=4, data=array.array("B", bytes(8))
        ),
        "too small": image_of(rgb, "rgb8", step=rgb.shape[1]),
        "short": image_of(rgb, "rgb8", data=array.array("B", bytes(99))),
        "zero size": Image(encoding="rgb8"),
        "limit": image_of(rgb, "rgb8", width=60_000, height=60_000),
        "not supported": Image(encoding="rainbow", height=1, width=1, step=1),
    }
