"""What is learned for a backbone."""

from dataclasses import replace

import numpy as np
import pytest
from networks import own_onnx

from afford_ros import AffordError
from afford_ros.backbones import load_backbone, profile
from afford_ros.backbones.profile import SHIPPED, Profile, profile_for
from afford_ros.bank import store


@pytest.fixture
def other(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return load_backbone(str(own_onnx(tmp_path / "own.onnx")), "cpu")


def test_the_starter_bank_holds_nothing_of_the_profile():
    with store.reading(store.STARTER) as file:
        assert not [name for name in file.calibration() if "probe" in name or "blank" in name]


def test_a_profile_refuses_another_backbone(other):
    with pytest.raises(AffordError, match=r"made for dinov2-s.* does not fit .*own\.onnx"):
        Profile.load(SHIPPED, other.identity)


def test_a_profile_of_another_format_is_refused(backbone, monkeypatch):
    monkeypatch.setattr(profile, "FORMAT", 2)
    with pytest.raises(AffordError, match="it has format 1"):
        profile_for(backbone)


def test_another_backbone_gets_thresholds_of_its_own(backbone, other):
    ours, theirs = (vars(profile_for(one).space.thresholds) for one in (backbone, other))
    assert not any(theirs[name] == ours[name] for name in ours)
    assert (
        theirs["min_floor"] < theirs["max_floor"] < theirs["same_object"] < theirs["duplicate"] < 1
    )


def test_a_measured_profile_is_kept(other, monkeypatch):
    first = profile_for(other)
    monkeypatch.setattr(other, "encode", lambda crops: pytest.fail("it was measured again"))
    again = profile_for(other)
    assert again.space.thresholds == first.space.thresholds
    assert np.array_equal(again.space.blanks, first.space.blanks)


def test_changed_weights_are_measured_anew(other):
    first = profile_for(other)
    other.identity = replace(other.identity, sha256="0" * 64)
    assert profile_for(other).backbone.sha256 != first.backbone.sha256


def test_an_unusable_cache_costs_only_time(other, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert profile_for(other).backbone == other.identity
