"""Changing a bank file. Each function is one transaction."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from afford_ros.arrays import Pixels
from afford_ros.backbones import (
    DEFAULT,
    Backbone,
    Identity,
    backbone_for,
    load_backbone,
    require_fit,
)
from afford_ros.bank import store
from afford_ros.bank.build import recalibration
from afford_ros.bank.contents import Registration
from afford_ros.descriptions import describe
from afford_ros.errors import AffordError
from afford_ros.io.images import encode
from afford_ros.labels import normalise_labels
from afford_ros.pixels import fit

MAX_LABELS = 32
"""In one registration."""
MAX_VOCABULARY = 1000
"""Different labels among a file's registrations."""
MAX_REGISTRATIONS = 10_000
CROP_SIDE = 320


@dataclass(frozen=True, eq=False)
class RegistrationWithCrop:
    registration: Registration
    jpeg: bytes


def shrink(crop: Pixels) -> Pixels:
    """A crop at the size that registrations keep."""
    return fit(crop, CROP_SIDE) if max(crop.shape[:2]) > CROP_SIDE else crop.copy()


def check_labels(
    labels: str | Sequence[str], refuted: str | Sequence[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    count = sum(1 if isinstance(given, str) else len(given) for given in (labels, refuted))
    if not 1 <= count <= MAX_LABELS:
        raise AffordError(f"a registration needs 1 to {MAX_LABELS} labels, and has {count}")
    worked, failed = normalise_labels(labels), normalise_labels(refuted)
    if both := set(worked) & set(failed):
        raise AffordError(f"{', '.join(sorted(both))} can't be both confirmed and refuted")
    return worked, failed


def backbone_to_add_with(path: Path, name: str | None, device: str) -> Backbone:
    """The file's own backbone, or for a new file the one named."""
    if store.is_unwritten(path):
        return load_backbone(name or DEFAULT, device)
    with store.reading(path) as file:
        identity = file.identity
    backbone = load_backbone(name, device) if name else backbone_for(identity, path, device)
    require_fit(identity, backbone.identity, path)
    return backbone


def make_registration(
    backbone: Backbone,
    crop: Pixels,
    labels: str | Sequence[str],
    refuted: str | Sequence[str] = (),
    source: str = "",
) -> RegistrationWithCrop:
    worked, failed = check_labels(labels, refuted)
    (description,) = describe(backbone, [crop])
    registration = Registration(
        time_ns=time.time_ns(),
        labels=worked,
        refuted=failed,
        source=source,
        embedded_by=backbone.identity.key,
        features=description.features,
        colours=description.colours,
    )
    return RegistrationWithCrop(
        registration, encode(shrink(crop), "JPEG", quality=95, subsampling=0)
    )


def register(
    path: Path, identity: Identity, registrations: Sequence[RegistrationWithCrop]
) -> list[int]:
    """Add registrations as the newest evidence, and return their ids once they are on disk."""
    with store.writing(path, identity) as file:
        # A robot's clock may have been set back since the last registration.
        behind = max(
            0, file.newest_time() + 1 - min(new.registration.time_ns for new in registrations)
        )
        ids = [
            file.add_registration(
                replace(new.registration, time_ns=new.registration.time_ns + behind), new.jpeg
            )
            for new in registrations
        ]
        _check_limits(file)
    return ids


def remove(path: Path, ids: Iterable[int], registrations_only: bool = False) -> None:
    with store.writing(path) as file:
        examples = [number for number in dict.fromkeys(ids) if file.remove(number)]
        if examples and registrations_only:
            raise AffordError(f"example {examples[0]} of {path} is not a registration")
        if examples:
            file.set_calibration(recalibration(file.bank(), file.calibration()))


def merge(target: Path, source: Path) -> int:
    """Add what `target` lacks of `source`, and return how many examples that was."""
    with store.reading(source) as file:
        other = file.bank()
        registrations = [
            RegistrationWithCrop(file.registration(number), file.crop(number).getvalue())
            for number in file.registration_times()
        ]
    with store.writing(target, other.identity) as file:
        had = {_key(file.registration(number)) for number in file.registration_times()}
        registrations = [new for new in registrations if _key(new.registration) not in had]
        for new in registrations:
            file.add_registration(new.registration, new.jpeg)
        _check_limits(file)
        if not other.annotations:
            return len(registrations)
        # Examples, unlike registrations, have no crop to embed again.
        require_fit(other.identity, file.identity, source)
        own = file.bank()
        present = set(zip(own.annotations, map(bytes, own.features), strict=True))
        pairs = zip(other.annotations, map(bytes, other.features), strict=True)
        rows = [row for row, pair in enumerate(pairs) if pair not in present]
        file.add_examples([other.annotations[row] for row in rows], other.features[rows])
        file.set_calibration(recalibration(file.bank(), other.calibration))
    return len(registrations) + len(rows)


def _key(registration: Registration) -> tuple[object, ...]:
    return registration.time_ns, registration.labels, registration.refuted, registration.source


def _check_limits(file: store.Store) -> None:
    for count, limit, what in (
        (len(file.registration_times()), MAX_REGISTRATIONS, "registrations"),
        (len(file.registered_labels()), MAX_VOCABULARY, "different registered labels"),
    ):
        if count > limit:
            raise AffordError(f"{file.path} is full: it may hold {limit:,} {what}")
