import csv
import subprocess
import sys

import numpy as np
import pytest

from afford_ros.errors import AffordError
from afford_ros.io.datasets import load_dataset
from afford_ros.io.images import save_rgb
from afford_ros.learning.answers import choose, label_pictures, tally
from afford_ros.learning.wordnet import DEBIAN, WordNet


@pytest.fixture(scope="module")
def wordnet():
    if not (DEBIAN / "index.verb").exists():
        pytest.skip("wordnet-base is not installed")
    return WordNet()


def test_answers_become_wordnet_verbs(wordnet):
    expected = {
        **{"Cut!": "cut", "cutting": "cut", "rides": "ride", "riding": "ride", "ate": "eat"},
        **{"carries": "carry", "washes": "wash", "saw": "saw", "singing": "sing"},
        **{"picking it up": "pick-up", "you can sit on it": "sit", "to drink from": "drink"},
        **{"used for writing": "write", "it can be thrown": "throw", "use it": "use"},
        **dict.fromkeys(("music", "weapon", "shower cap", "", "???", "=1+1", "it")),
    }
    assert {answer: wordnet.verb(answer) for answer in expected} == expected


def test_a_missing_wordnet_is_named(tmp_path):
    with pytest.raises(AffordError, match=r"index\.verb.*wordnet-base"):
        WordNet(tmp_path)


def test_answers_add_up_with_or_without_counts(wordnet, tmp_path):
    table = tmp_path / "answers.csv"
    table.write_text('category,response\nTea Cup,drinking\ntea-cup,"drink, fill"\ntea_cup,tea\n')
    answers = tally(table, wordnet)
    assert answers.verbs == {"tea_cup": {"drink": 2, "fill": 1}} and answers.not_verbs == {"tea": 1}
    table.write_text("category,response,count\ncup,drinks,2\ncup,drink,3\ncup,eat,0\n")
    assert tally(table, wordnet).verbs == {"cup": {"drink": 5}}
    for count in "-1", "nan", "many":
        table.write_text(f"category,response,count\ncup,drink,{count}\n")
        with pytest.raises(AffordError, match=f"line 2.*{count}"):
            tally(table, wordnet)


def test_the_top_verbs_are_taken_before_the_rare_ones_are_dropped():
    verbs = {
        "knife": {"stab": 9, "cut": 5, "hold": 1},
        "saw": {"hold": 2, "cut": 2, "sell": 2},
        "cup": {"hold": 1},
        "drum": {"beat": 1},
    }
    assert choose(verbs, 2, 2) == {"knife": ("cut",), "saw": ("cut", "hold"), "cup": ("hold",)}


def test_the_manifest_is_an_ordinary_one_and_needs_no_torch(wordnet, afford, tmp_path):
    names = ["=cmd", "cup", "mug", "pot", "jar"]
    for name in names:
        save_rgb(tmp_path / name / "0.png", np.zeros((8, 8, 3), np.uint8))
    lines = [f"{name},{answer}" for name in [*names, "unseen"] for answer in ("filling", "music")]
    (tmp_path / "answers.csv").write_text("\n".join(["category,response", *lines]))
    manifest = tmp_path / "manifest.csv"
    command = ["labels", tmp_path / "answers.csv", "--images", tmp_path, "-o", manifest]
    assert "--min-categories" in afford(*command, status=1) and not manifest.exists()

    without_torch = "import sys; sys.modules['torch'] = None; import afford_ros.cli as c; c.main()"
    subprocess.run(
        [sys.executable, "-c", without_torch, *command, "--min-categories=5"], check=True
    )
    samples = load_dataset(manifest)
    assert [sample.annotation.affordances for sample in samples] == [("fill",)] * 5
    assert all(sample.path.is_file() for sample in samples)
    rows = list(csv.DictReader(manifest.read_text().splitlines()))
    assert sorted(row["split"] for row in rows) == ["test", *["train"] * 3, "validation"]
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_real_answers(wordnet, data):
    samples = label_pictures(tally(data / "verbs/responses.csv", wordnet), data / "verbs/images")
    labels = {sample.annotation.category: sample.annotation.affordances for sample in samples}
    assert len(labels) > 270 and max(map(len, labels.values())) == 5
    assert labels["accordion"][0] == "play" and "music" not in labels["accordion"]
    verbs = [verb for chosen in labels.values() for verb in chosen]
    assert min(map(verbs.count, verbs)) >= 8
