"""The lists of what the finder is trained on."""

import csv
import hashlib
import re

import pytest
from finder import sources

OPEN = r"CC0|CC BY(-SA)? \d\.\d( fr)?|MIT|Apache-2\.0|BSD-\d-Clause|Public domain|no known .*"
PINNED = r"https://raw\.githubusercontent\.com/[^/]+/[^/]+/[0-9a-f]{40}/.+|pypi:[\w-]+==[\d.]+"
TEST_SETS = (
    r"\b(office.?31|caltech|imagenet|eth.?80|umd|hots|osd|ocid|cornell"
    r"|bridge.?data|droid|octo|openvla|umi.gripper)\b"
)


@pytest.mark.parametrize("name", ["meshes.csv", "photos.csv"])
def test_each_source_is_pinned_openly_licensed_credited_and_no_test_set(name):
    with (sources.LISTS / name).open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            assert re.fullmatch(PINNED, row["address"]) and len(row["sha256"]) == 64, row["file"]
            assert re.fullmatch(OPEN, row["licence"]) and row["maker"], row["file"]
            assert not re.search(TEST_SETS, row["address"].lower().replace("_", "-")), row["file"]


@pytest.fixture
def listed(tmp_path, monkeypatch):
    (origin := tmp_path / "origin").write_bytes(b"mesh")
    row = f"scans/a.obj,{origin.as_uri()},{hashlib.sha256(b'mesh').hexdigest()}"
    (tmp_path / "list.csv").write_text(f"file,address,sha256\n{row}\n")
    monkeypatch.setattr(sources, "LISTS", tmp_path)
    return origin


def test_a_source_is_downloaded_once(listed, tmp_path):
    sources.gather("list.csv", tmp_path / "work")
    listed.unlink()
    sources.gather("list.csv", tmp_path / "work")
    assert (tmp_path / "work/scans/a.obj").read_bytes() == b"mesh"


def test_a_changed_source_is_refused_and_not_kept(listed, tmp_path):
    listed.write_bytes(b"another mesh")
    with pytest.raises(ValueError, match="has the hash"):
        sources.gather("list.csv", tmp_path / "work")
    assert not (tmp_path / "work").exists()
