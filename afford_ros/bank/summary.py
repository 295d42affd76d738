"""Describing a bank file to people."""

import math
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from afford_ros.arrays import Pixels
from afford_ros.bank import store
from afford_ros.errors import AffordError
from afford_ros.io.images import load_rgb
from afford_ros.pixels import fit

SHEET_LIMIT, _SIDE, _CAPTION = 400, 160, 50


def entries(bank: Path | None) -> list[dict[str, Any]]:
    """Examples, then registrations from the oldest."""
    with store.reading(store.bank_path(bank)) as file:
        contents = file.bank()
        registered = {number: file.registration(number) for number in file.registration_times()}
    return [
        {
            "id": number,
            "labels": row.affordances,
            "refuted": (),
            "source": row.source,
            "registered": None,
        }
        for number, row in zip(contents.ids, contents.annotations, strict=True)
    ] + [
        {
            "id": number,
            "labels": row.labels,
            "refuted": row.refuted,
            "source": row.source,
            "registered": _date(row.time_ns),
        }
        for number, row in registered.items()
    ]


def describe(bank: Path | None) -> dict[str, Any]:
    path, rows = store.bank_path(bank), entries(bank)
    with store.reading(path) as file:
        return {
            "file": str(path),
            "bytes": path.stat().st_size,
            "format": file.format,
            "revision": file.revision,
            "backbone": file.identity.name,
            "weights_sha256": file.identity.sha256,
            "preprocessing": file.identity.preprocessing,
            "width": file.identity.width,
            "examples": len(rows),
            "registrations": sum(bool(row["registered"]) for row in rows),
            "non_objects": sum(not (row["labels"] or row["registered"]) for row in rows),
            "labels": dict(Counter(label for row in rows for label in row["labels"]).most_common()),
        }


def contact_sheet(bank: Path | None) -> Pixels:
    """The newest registrations, each with its id, what worked and what failed."""
    with store.reading(store.bank_path(bank)) as file:
        numbers = list(file.registration_times())[-SHEET_LIMIT:]
        if not numbers:
            raise AffordError(f"{file.path} has no registrations, and only those keep pictures")
        columns = min(len(numbers), max(6, math.isqrt(len(numbers))))
        across, down = _SIDE + 8, _SIDE + _CAPTION + 8
        sheet = Image.new("RGB", (columns * across, -(-len(numbers) // columns) * down), "white")
        font = ImageFont.load_default(12)
        for place, number in enumerate(numbers):
            row, cell = file.registration(number), Image.new("RGB", (_SIDE, down), "white")
            picture = Image.fromarray(fit(load_rgb(file.crop(number)), _SIDE))
            cell.paste(picture, (0, _SIDE - picture.height))
            lines = [(f"example {number}", "black"), (" ".join(row.labels), "darkgreen")]
            lines += [(f"not: {' '.join(row.refuted)}", "firebrick")] * bool(row.refuted)
            for line, (text, colour) in enumerate(pair for pair in lines if pair[0]):
                ImageDraw.Draw(cell).text((0, _SIDE + 2 + 15 * line), text, colour, font)
            sheet.paste(cell, (place % columns * across + 4, place // columns * down + 4))
    return np.asarray(sheet)


def _date(time_ns: int) -> str:
    return datetime.fromtimestamp(time_ns / 1e9, timezone.utc).isoformat(timespec="seconds")
