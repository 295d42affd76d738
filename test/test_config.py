"""The settings and their rules."""

from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afford_ros import AffordError
from afford_ros.config import DEFAULTS, PARAMETERS, Settings


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        ({"method": "knn"}, "method is 'knn'; it must be one of"),
        ({"neighbours": 0}, "neighbours is 0; it must be a whole number from 1"),
        ({"neighbours": True}, "neighbours is True"),
        ({"threshold": float("nan")}, "threshold is nan"),
        ({"method": "spm", "threshold": 1.2}, "for spm it must be from 0 to 1"),
        ({"bank": 5}, "bank is 5; it must be a path"),
    ],
)
def test_bad_settings_name_the_value_and_the_rule(bad, words):
    with pytest.raises(AffordError, match=words):
        Settings(**bad)


def test_values_as_people_write_them_are_made_plain():
    written = Settings(bank=Path("a.bank"), regions=" Whole", neighbours=5.0, threshold=None)
    assert written == Settings(bank="a.bank", regions="whole", neighbours=5)
    assert isinstance(written.neighbours, int)


@given(st.sampled_from([name for name, one in PARAMETERS.items() if one.bounds]), st.floats())
def test_a_number_is_kept_exactly_or_refused(name, value):
    low, high = PARAMETERS[name].bounds
    whole_enough = isinstance(PARAMETERS[name].default, float) or value.is_integer()
    if low <= value <= high and whole_enough:
        assert getattr(Settings(**{name: value}), name) == value
    else:
        with pytest.raises(AffordError, match=name):
            Settings(**{name: value})


def test_every_setting_is_read_somewhere():
    package = Path(__file__).parents[1] / "afford_ros"
    source = "".join(path.read_text() for path in package.rglob("*.py") if path.stem != "config")
    groups = [DEFAULTS, *(one for one in vars(DEFAULTS).values() if hasattr(one, "__dict__"))]
    assert [
        one.name for group in groups for one in fields(group) if f".{one.name}" not in source
    ] == []
