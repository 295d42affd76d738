"""The bank file. docs/banks.md describes the format."""

import io
import json
import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np

from afford_ros.arrays import Floats
from afford_ros.backbones import Identity
from afford_ros.bank.contents import Annotation, Bank, Registration
from afford_ros.errors import AffordError

STARTER = Path(__file__).resolve().parents[1] / "data" / "starter.bank"
FORMAT = 1
TIMEOUT = 10.0
"""Seconds to wait for another process's lock."""
APPLICATION_ID = 0x41464644  # "AFFD"
_SCHEMA = (
    """CREATE TABLE bank (
        backbone TEXT NOT NULL, revision INTEGER NOT NULL, examples_tag TEXT NOT NULL,
        next_id INTEGER NOT NULL)""",
    """CREATE TABLE examples (
        id INTEGER PRIMARY KEY, source TEXT NOT NULL, affordances TEXT NOT NULL,
        uncertain TEXT NOT NULL, category TEXT NOT NULL, instance TEXT NOT NULL,
        credit TEXT NOT NULL, features BLOB NOT NULL)""",
    """CREATE TABLE registrations (
        id INTEGER PRIMARY KEY, time_ns INTEGER NOT NULL, labels TEXT NOT NULL,
        refuted TEXT NOT NULL, source TEXT NOT NULL, embedded_by TEXT NOT NULL,
        features BLOB NOT NULL, colours BLOB NOT NULL, crop BLOB NOT NULL)""",
    "CREATE INDEX by_time ON registrations (time_ns, labels, refuted)",
    "CREATE TABLE calibration (name TEXT PRIMARY KEY, array BLOB NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


class BankBusy(AffordError):
    """Another process holds the file's lock."""


class NoBank(AffordError):
    """The file is missing or has no bytes."""


def bank_path(bank: str | Path | None) -> Path:
    """Nothing means the starter bank. A relative path starts at the working directory."""
    return Path(bank).expanduser().absolute() if bank else STARTER


def is_unwritten(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


@contextmanager
def reading(path: Path, timeout: float = TIMEOUT) -> Iterator["Store"]:
    """One consistent view of a bank file."""
    if not path.exists():
        raise NoBank(f"the bank {path} does not exist")
    # Not mode=ro: only a writable connection can roll back what a killed writer left.
    with _connected(path, "rw", timeout, "read") as database:
        database.execute("BEGIN")
        yield Store(database, path)


@contextmanager
def writing(path: Path, identity: Identity | None = None) -> Iterator["Store"]:
    """One change, on disk whole or not at all. With an `identity`, a missing file is created."""
    if path.resolve() == STARTER:
        raise AffordError("the starter bank is read-only; name a file of your own")
    # Checked here, since the system lets root write regardless.
    if path.is_file() and not path.stat().st_mode & 0o222:
        raise AffordError(f"cannot write the bank {path}: the file is read-only")
    if not identity and not path.exists():
        raise NoBank(f"the bank {path} does not exist")
    with _connected(path, "rwc", TIMEOUT, "write") as database:
        # A rollback journal, unlike a write-ahead log, leaves one whole file after each commit.
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("PRAGMA page_size = 16384")
        database.execute("BEGIN IMMEDIATE")
        if identity and is_unwritten(path):
            for statement in _SCHEMA:
                database.execute(statement)
            database.execute(
                "INSERT INTO bank VALUES (?, 0, '', 1)", [json.dumps(asdict(identity))]
            )
        yield Store(database, path)
        database.execute("UPDATE bank SET revision = revision + 1")
        database.execute("COMMIT")


@contextmanager
def _connected(path: Path, mode: str, timeout: float, verb: str) -> Iterator[sqlite3.Connection]:
    if path.exists() and not path.is_file():
        raise AffordError(f"cannot {verb} the bank {path}: it is not a file")
    try:
        if mode == "rwc":
            path.parent.mkdir(parents=True, exist_ok=True)
        address = f"{path.absolute().as_uri()}?mode={mode}"
        with closing(sqlite3.connect(address, timeout, isolation_level=None, uri=True)) as database:
            yield database
    except (sqlite3.Error, OSError) as error:
        kind = BankBusy if "locked" in str(error) else AffordError
        raise kind(f"cannot {verb} the bank {path}: {error}") from None


class Store:
    """The tables of an open bank file."""

    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        database.row_factory = sqlite3.Row
        self._sql, self._many, self.path = database.execute, database.executemany, path
        if self._sql("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            if is_unwritten(path):
                raise NoBank(f"the bank {path} is an empty file")
            raise AffordError(f"{path} is not an afford_ros bank")
        self.format: int = self._sql("PRAGMA user_version").fetchone()[0]
        if self.format > FORMAT:
            raise AffordError(
                f"the bank {path} has format {self.format}, which is newer than the {FORMAT} "
                "that this afford_ros reads; upgrade afford_ros"
            )
        with self._undamaged():
            backbone, revision, tag = self._sql(
                "SELECT backbone, revision, examples_tag FROM bank"
            ).fetchone()
            self.identity = Identity(**json.loads(backbone))
        self.revision: int = revision
        self.examples_tag: str = tag
        """Changes whenever the examples do, but not with registrations."""

    @contextmanager
    def _undamaged(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, EOFError) as error:
            raise AffordError(f"the bank {self.path} is damaged: {error}") from None

    def bank(self) -> Bank:
        count = self._sql("SELECT count(*) FROM examples").fetchone()[0]
        ids, annotations, features = [], [], np.empty((count, self.identity.width), np.float32)
        with self._undamaged():
            for place, row in enumerate(self._sql("SELECT * FROM examples ORDER BY id")):
                ids.append(row["id"])
                annotations.append(
                    Annotation(
                        source=row["source"],
                        affordances=_words(row["affordances"]),
                        uncertain=_words(row["uncertain"]),
                        category=row["category"],
                        instance=row["instance"],
                        credit=row["credit"],
                    )
                )
                features[place] = _floats(row["features"])
            if not np.isfinite(features).all():
                raise ValueError("some features are not finite")
        return Bank(self.identity, annotations, features, self.calibration(), ids)

    def calibration(self) -> dict[str, np.ndarray]:
        with self._undamaged():
            rows = self._sql("SELECT name, array FROM calibration")
            return {name: np.load(io.BytesIO(array), allow_pickle=False) for name, array in rows}

    def registration_times(self) -> dict[int, int]:
        """Each registration's id and time, oldest first."""
        return dict(self._sql("SELECT id, time_ns FROM registrations ORDER BY time_ns, id"))

    def newest_time(self) -> int:
        """Of the registrations, in nanoseconds. 0 if there is none."""
        return self._sql("SELECT max(time_ns) FROM registrations").fetchone()[0] or 0

    def registered_labels(self) -> set[str]:
        rows = self._sql("SELECT DISTINCT labels, refuted FROM registrations")
        return {label for row in rows for label in " ".join(row).split()}

    def registration(self, number: int) -> Registration:
        row = self._sql(
            "SELECT time_ns, labels, refuted, source, embedded_by, features, colours "
            "FROM registrations WHERE id = ?",
            [number],
        ).fetchone()
        with self._undamaged():
            return Registration(
                time_ns=row["time_ns"],
                labels=_words(row["labels"]),
                refuted=_words(row["refuted"]),
                source=row["source"],
                embedded_by=row["embedded_by"],
                features=_floats(row["features"]),
                colours=_floats(row["colours"]),
            )

    def crop(self, number: int) -> io.BytesIO:
        """A registration's picture, as JPEG."""
        row = self._sql("SELECT crop FROM registrations WHERE id = ?", [number]).fetchone()
        return io.BytesIO(row[0])

    def add_examples(self, annotations: Sequence[Annotation], features: Floats) -> None:
        rows = (
            {
                "id": number,
                "source": row.source,
                "affordances": " ".join(row.affordances),
                "uncertain": " ".join(row.uncertain),
                "category": row.category,
                "instance": row.instance,
                "credit": row.credit,
                "features": _bytes(vector),
            }
            for number, row, vector in zip(
                self._new_ids(len(features)), annotations, features, strict=True
            )
        )
        self._many(
            "INSERT INTO examples VALUES "
            "(:id, :source, :affordances, :uncertain, :category, :instance, :credit, :features)",
            rows,
        )

    def add_registration(self, new: Registration, crop: bytes) -> int:
        (number,) = self._new_ids(1)
        self._sql(
            "INSERT INTO registrations VALUES "
            "(:id, :time_ns, :labels, :refuted, :source, :embedded_by, :features, :colours, :crop)",
            {
                "id": number,
                "time_ns": new.time_ns,
                "labels": " ".join(new.labels),
                "refuted": " ".join(new.refuted),
                "source": new.source,
                "embedded_by": new.embedded_by,
                "features": _bytes(new.features),
                "colours": _bytes(new.colours),
                "crop": crop,
            },
        )
        return number

    def remove(self, number: int) -> bool:
        """Delete a registration or an example, and say whether it was an example."""
        if 0 < number < 2**63:
            for table in "registrations", "examples":
                if self._sql(f"DELETE FROM {table} WHERE id = ?", [number]).rowcount:
                    return table == "examples"
        raise AffordError(f"{self.path} has no example {number}")

    def set_calibration(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Every change to the examples ends with this."""
        self._sql("UPDATE bank SET examples_tag = ?", [secrets.token_hex(8)])
        self._sql("DELETE FROM calibration")
        for name, array in arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            self._sql("INSERT INTO calibration VALUES (?, ?)", [name, buffer.getvalue()])

    def _new_ids(self, count: int) -> range:
        """Examples and registrations share one series, and no id is ever used again."""
        first = self._sql("SELECT next_id FROM bank").fetchone()[0]
        self._sql("UPDATE bank SET next_id = next_id + ?", [count])
        return range(first, first + count)


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _floats(blob: bytes) -> Floats:
    return np.frombuffer(blob, "<f4")


def _bytes(vector: Floats) -> bytes:
    return vector.astype("<f4").tobytes()
