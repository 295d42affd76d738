"""Features of a data set's pictures, cached between runs by content."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from afford_ros.arrays import Floats, Ints
from afford_ros.backbones import Backbone
from afford_ros.backbones.weights import file_sha256
from afford_ros.bank.contents import Bank
from afford_ros.descriptions import Description, describe
from afford_ros.errors import AffordError
from afford_ros.io.datasets import Sample
from afford_ros.io.files import cache_folder
from afford_ros.io.images import load_rgb
from afford_ros.kinds import OBJECT
from afford_ros.scene.finder import Finder
from afford_ros.threads import one_blas_thread

Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]
"""Wraps items, given their count and a title."""
_BATCH = 16
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Embedded:
    samples: Sequence[Sample]
    features: Floats
    colours: Floats

    def __getitem__(self, rows: Ints) -> "Embedded":
        return Embedded(
            [self.samples[row] for row in rows], self.features[rows], self.colours[rows]
        )

    def descriptions(self, finder: Finder | None = None) -> list[Description]:
        """As the pipeline describes the pictures. Without a `finder`, all count as objects."""
        kinds = self._kinds(finder) if finder else [OBJECT] * len(self.samples)
        return [
            Description(features, colours, kind=kind)
            for features, colours, kind in zip(self.features, self.colours, kinds, strict=True)
        ]

    def as_bank(self, backbone: Backbone) -> Bank:
        return Bank(
            backbone.identity, [sample.annotation for sample in self.samples], self.features
        )

    def _kinds(self, finder: Finder) -> list[str]:
        rows = []
        with closing(_open_cache()) as cache, one_blas_thread():
            for sample, features in zip(self.samples, self.features, strict=True):
                key = f"{file_sha256(sample.path)} {finder.key}"
                hit = cache.execute("SELECT key, kind FROM kinds WHERE key = ?", [key]).fetchone()
                rows.append(hit or (key, finder.kind_of(load_rgb(sample.path), features)))
            with cache:
                cache.executemany("INSERT OR IGNORE INTO kinds VALUES (?, ?)", rows)
        return [kind for _, kind in rows]


def embed_samples(samples: Sequence[Sample], backbone: Backbone, progress: Progress) -> Embedded:
    """A picture that can't be read is named in a warning and left out."""
    batches = [samples[start : start + _BATCH] for start in range(0, len(samples), _BATCH)]
    # Two at a time, so that one batch is decoded while the other is in the backbone.
    pool = ThreadPoolExecutor(2)
    try:
        with one_blas_thread():
            done = pool.map(lambda batch: _embed_batch(batch, backbone), batches)
            vectors = list(progress(chain.from_iterable(done), len(samples), "Embedding"))
    finally:
        pool.shutdown(cancel_futures=True)
    kept = [row for row, vector in enumerate(vectors) if vector is not None]
    if not kept:
        raise AffordError("none of the data set's pictures could be read")
    features, colours = np.split(
        np.array([vectors[row] for row in kept]), [backbone.identity.width], axis=1
    )
    return Embedded([samples[row] for row in kept], np.ascontiguousarray(features), colours)


def _embed_batch(batch: Sequence[Sample], backbone: Backbone) -> list[Floats | None]:
    """For each sample, its features followed by its colours."""
    salt = f"{backbone.identity.key} {backbone.precision}".encode()
    vectors: list[Floats | None] = [None] * len(batch)
    fresh = []
    with closing(_open_cache()) as cache, cache:
        for row, sample in enumerate(batch):
            try:
                key = f"{file_sha256(sample.path)} {hashlib.sha256(salt).hexdigest()}"
                if hit := cache.execute(
                    "SELECT vector FROM vectors WHERE key = ?", [key]
                ).fetchone():
                    vectors[row] = np.frombuffer(hit[0], np.float32)
                else:
                    fresh.append((row, key, load_rgb(sample.path)))
            except OSError as error:
                _log.warning("left out: cannot read %s: %s", sample.path, error.strerror)
            except AffordError as error:
                _log.warning("left out: %s", error)
        described = describe(backbone, [rgb for _, _, rgb in fresh])
        for (row, key, _), description in zip(fresh, described, strict=True):
            vectors[row] = vector = np.concatenate([description.features, description.colours])
            cache.execute("INSERT OR REPLACE INTO vectors VALUES (?, ?)", [key, vector.tobytes()])
    return vectors


def _open_cache() -> sqlite3.Connection:
    path = cache_folder() / "features-1.db"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        cache = sqlite3.connect(path, timeout=60)
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        cache.execute("CREATE TABLE IF NOT EXISTS kinds (key TEXT PRIMARY KEY, kind TEXT)")
    except sqlite3.Error as error:
        raise AffordError(
            f"cannot use the cache {path}, which is safe to delete: {error}"
        ) from None
    return cache
