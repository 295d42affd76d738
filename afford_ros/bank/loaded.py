"""A bank and an explored file, kept in memory while this process and others change them."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from afford_ros.backbones import Backbone, require_fit
from afford_ros.bank import store
from afford_ros.bank.build import stored_calibration
from afford_ros.bank.contents import Registration
from afford_ros.config import Settings
from afford_ros.descriptions import Description, stacked
from afford_ros.io.images import load_rgb
from afford_ros.kinds import OBJECT
from afford_ros.methods.base import YES, Examples, truth_table
from afford_ros.methods.decision import NO_LABELS, Decider, Decision
from afford_ros.methods.fitting import fit_method
from afford_ros.methods.registrations import Registrations
from afford_ros.methods.similarity import Similarity


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The two files at one revision. It decides on each description once."""

    revision: int
    labels: tuple[str, ...]
    """Those of the bank's examples."""
    decider: Decider
    _decided: WeakKeyDictionary[Description, tuple[frozenset[int], Decision]] = field(
        default_factory=WeakKeyDictionary
    )

    def decide(
        self, descriptions: Sequence[Description], own: Sequence[Collection[int]] | None = None
    ) -> list[Decision]:
        """`own` may hold, for each, the times of the registrations made on that very object."""
        asked = list(
            zip(descriptions, map(frozenset, own or [()] * len(descriptions)), strict=True)
        )
        answers = {
            (one, entry[0]): entry[1] for one, _ in asked if (entry := self._decided.get(one))
        }
        answers |= {(one, ids): NO_LABELS for one, ids in asked if one.kind != OBJECT}
        if new := [question for question in asked if question not in answers]:
            features, colours = stacked([one for one, _ in new])
            decisions = self.decider.decide(features, colours, [ids for _, ids in new])
            for (one, ids), decision in zip(new, decisions, strict=True):
                answers[one, ids], self._decided[one] = decision, (ids, decision)
        return [answers[question] for question in asked]


class _RegistrationCache:
    """One file's registrations, with features of the backbone in use."""

    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone
        self.by_id: dict[int, Registration] = {}
        self.revision, self._state = 0, ("", 0)

    def follow(self, file: store.Store) -> bool:
        """Read what is new, and say whether anything was."""
        state = file.examples_tag, file.newest_time()  # another file may have the same revision
        if (self.revision, self._state) == (file.revision, state):
            return False
        self.by_id = {
            number: old
            if (old := self.by_id.get(number)) and old.time_ns == time_ns
            else self._read(file, number)
            for number, time_ns in file.registration_times().items()
        }
        self.revision, self._state = file.revision, state
        return True

    def _read(self, file: store.Store, number: int) -> Registration:
        stored = file.registration(number)
        if stored.embedded_by == self._backbone.identity.key:
            return stored
        return replace(stored, features=self._backbone.embed([load_rgb(file.crop(number))])[0])


class LoadedBank:
    """Reading `snapshot` never waits: it is replaced, and never changed."""

    snapshot: Snapshot

    def __init__(
        self, path: Path, backbone: Backbone, similarity: Similarity, settings: Settings
    ) -> None:
        self.path, self._backbone, self._similarity = path, backbone, similarity
        self.explored: Path | None = None
        self._lock = threading.Lock()
        self._in_bank = _RegistrationCache(backbone)
        self._in_explored = _RegistrationCache(backbone)
        self._revision = 0
        self.refit(settings)

    def refit(self, settings: Settings) -> None:
        """Fit the method that `settings` choose."""
        with self._lock, store.reading(self.path) as file:
            self._fit(file, settings)
            self._in_bank.follow(file)
            self._publish()

    def use_explored(self, path: Path) -> None:
        """Take registrations from this file, which stays named even if it can't be read now."""
        self.explored = path
        self.refresh_explored()

    def refresh(self, timeout: float = store.TIMEOUT) -> None:
        """Take in changes to either file. After an error, what was loaded before stays in use."""
        try:
            self.refresh_explored(timeout)
        finally:
            with self._lock, store.reading(self.path, timeout) as file:
                if file.examples_tag != self._examples_tag:
                    self._fit(file, self._settings)
                if self._in_bank.follow(file):
                    self._publish()

    def refresh_explored(self, timeout: float = store.TIMEOUT) -> None:
        with self._lock:
            if self._follow_explored(timeout):
                self._publish()

    def time_of(self, example_id: int) -> int | None:
        registration = self._in_explored.by_id.get(example_id)
        return registration.time_ns if registration else None

    def _follow_explored(self, timeout: float) -> bool:
        if self.explored is None:
            return False
        try:
            with store.reading(self.explored, timeout) as file:
                return self._in_explored.follow(file)
        except store.NoBank:
            gone, self._in_explored = self._in_explored, _RegistrationCache(self._backbone)
            return bool(gone.by_id)

    def _fit(self, file: store.Store, settings: Settings) -> None:
        require_fit(file.identity, self._backbone.identity, self.path)
        bank = file.bank()
        examples, space = bank.examples(), self._similarity.space
        self._method = fit_method(examples, space, settings, stored_calibration(bank))
        self._labels, self._settings = examples.labels, settings
        self._examples_tag = file.examples_tag

    def _publish(self) -> None:
        # The files' own revisions make it last across restarts; the step, across a replaced file.
        stored = self._in_bank.revision + self._in_explored.revision
        self._revision = max(stored, self._revision + 1)
        decider = Decider(self._method, self._registrations())
        self.snapshot = Snapshot(self._revision, self._labels, decider)

    def _registrations(self) -> Registrations | None:
        rows = [*self._in_bank.by_id.values(), *self._in_explored.by_id.values()]
        if not (rows := sorted(rows, key=lambda row: row.time_ns)):
            return None
        labels = tuple(sorted({label for row in rows for label in row.labels + row.refuted}))
        worked = truth_table(labels, [(row.labels, ()) for row in rows])
        return Registrations(
            times=np.array([row.time_ns for row in rows]),
            examples=Examples(np.array([row.features for row in rows]), labels, worked),
            failed=truth_table(labels, [(row.refuted, ()) for row in rows]) == YES,
            colours=np.array([row.colours for row in rows]),
            similarity=self._similarity,
        )
