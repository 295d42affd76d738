"""The maths, against the paper's literal form and by its invariances."""

import literal
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import afford_ros
from afford_ros import curvature_angle
from afford_ros.arrays import unit
from afford_ros.config import DEFAULTS
from afford_ros.methods.base import Examples
from afford_ros.methods.calibration import calibrate
from afford_ros.methods.curvature import bures_angles
from afford_ros.methods.neighbours import Groups
from afford_ros.methods.paper import PaperMcm
from afford_ros.methods.scan import Scan
from afford_ros.methods.spm import Spm
from afford_ros.methods.thresholds import corner_threshold

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def clustered(random, count=90, width=24):
    """Three clusters. Label c is on two of them, and label rare on two examples."""
    group = np.arange(count) % 3
    features = random.normal(size=(3, width))[group] * 2 + random.normal(size=(count, width))
    truth = np.column_stack([group == 0, group == 1, group > 0, np.arange(count) < 2])
    return Examples(features.astype(np.float32), ("a", "b", "c", "rare"), truth.astype(np.float32))


@given(seeds, st.integers(1, 25), st.integers(1, 40))
def test_gram_form_equals_three_svds(random, count, width):
    query, neighbours = random.normal(size=width), random.normal(size=(count, width))
    assert curvature_angle(query, neighbours) == pytest.approx(
        literal.angle(query, neighbours), abs=1e-6
    )


@given(seeds, st.sampled_from(["duplicates", "zeros", "collinear", "query among", "zero query"]))
def test_degenerate_neighbourhoods_equal_three_svds(random, kind):
    query, neighbours = random.normal(size=30), random.normal(size=(8, 30))
    if kind == "duplicates":
        neighbours = neighbours[[0, 0, 0, 1, 1, 2]]
    elif kind == "zeros":
        neighbours[::2] = 0
    elif kind == "collinear":
        neighbours = np.outer(random.normal(size=8), neighbours[0])
    else:
        query = neighbours[3] * (kind == "query among")
    assert curvature_angle(query, neighbours) == pytest.approx(
        literal.angle(query, neighbours), abs=1e-6
    )


@given(seeds, st.sampled_from([1e-200, 1e-3, 7, 1e200]))
def test_angle_ignores_rotation_scale_and_order(random, scale):
    points = random.normal(size=(7, 12))
    turned = points @ np.linalg.qr(random.normal(size=(12, 12)))[0] * scale
    moved = curvature_angle(turned[0], random.permutation(turned[1:]))
    assert moved == pytest.approx(curvature_angle(points[0], points[1:]), abs=1e-6)


@pytest.mark.parametrize("count", [0, 3])
def test_no_real_neighbour_is_a_right_angle(count):
    assert curvature_angle(np.ones(4), np.zeros((count, 4))) == pytest.approx(np.pi / 2)


@pytest.mark.parametrize("neighbours", [np.ones((2, 5)), np.ones(4), np.full((2, 4), np.nan)])
def test_bad_shapes_and_values_are_refused(neighbours):
    with pytest.raises(afford_ros.AffordError):
        curvature_angle(np.ones(4), neighbours)


def test_bures_angle_grows_all_the_way_as_the_query_turns():
    points = np.array([[[np.cos(t), np.sin(t)], [1, 0]] for t in np.linspace(0, np.pi / 2, 20)])
    assert (np.diff(bures_angles(points @ points.swapaxes(1, 2))) > 0).all()


@given(seeds, st.integers(1, 35))
def test_mcm_paper_is_algorithm_5(random, count):
    examples, queries = clustered(random), random.normal(size=(3, 24)).astype(np.float32) * 2
    clusters = [examples.features[column == 1].astype(float) for column in examples.truth.T]
    expected = np.array(
        [literal.algorithm_5(query.astype(float), clusters, count) for query in queries]
    )
    evidence = PaperMcm(examples, count, 0.1).weigh(queries)
    assert evidence.angles == pytest.approx(expected, abs=1e-6)
    assert np.array_equal(evidence.logits >= 0, evidence.angles <= 0.1)


def test_mcm_paper_leaves_each_example_out_of_its_own_threshold():
    examples = clustered(np.random.default_rng(0))
    points, has = examples.features.astype(float), examples.truth[:, 0] == 1
    angles = np.array(
        [
            literal.algorithm_5(p, [points[has & (np.arange(90) != row)]], 5)[0]
            for row, p in enumerate(points)
        ]
    )
    expected = corner_threshold(angles[has], angles[~has])
    assert PaperMcm(examples, 5, None).thresholds["a"] == pytest.approx(expected, abs=1e-6)


@given(seeds, st.integers(1, 20))
def test_spm_is_equation_4(random, dimensions):
    examples, query = clustered(random, count=60), random.normal(size=24)
    clusters = [examples.features[column == 1].astype(float) for column in examples.truth.T]
    ratios = np.array(
        [literal.projection_ratio(query, cluster, dimensions) for cluster in clusters]
    )
    evidence = Spm(examples, dimensions, 0.6).weigh(query[None])
    assert np.cos(evidence.angles[0]) == pytest.approx(ratios, abs=1e-6)
    assert np.array_equal(evidence.logits[0] >= 0, ratios > 0.6)


@given(seeds)
def test_no_threshold_is_nearer_the_roc_corner(random):
    positives, negatives = random.normal(0, 1, 30), random.normal(1, 1, 40)

    def distance(threshold):
        return np.hypot((positives > threshold).mean(), (negatives <= threshold).mean())

    best = min(map(distance, np.linspace(-4, 5, 500)))
    assert distance(corner_threshold(positives, negatives)) <= best + 1e-12


@pytest.mark.parametrize("method", [lambda e: PaperMcm(e, 5, 0.1), lambda e: Spm(e, 4, 0.5)])
def test_following_registrations_equals_building_with_them(method):
    examples = clustered(np.random.default_rng(1))
    first, rest = (
        Examples(examples.features[rows], examples.labels, examples.truth[rows])
        for rows in (slice(60), slice(60, None))
    )
    base, queries = method(first), examples.features[:5] + 1
    before = base.angles(queries)
    assert base.following(rest).angles(queries) == pytest.approx(method(examples).angles(queries))
    assert np.array_equal(base.angles(queries), before)


@given(seeds, st.integers(1, 3000), st.integers(1, 9), st.integers(1, 30))
def test_block_search_finds_each_groups_exact_nearest(random, size, groups, count):
    member, closeness = (
        random.random((size, groups)) < random.random(groups) ** 3,
        random.normal(size=(2, size)),
    )
    for row, found in zip(closeness, Groups(member).nearest(closeness, count), strict=True):
        for column, chosen in zip(member.T, found, strict=True):
            expected = [index for index in np.argsort(-row) if column[index]][:count]
            assert sorted(chosen[chosen >= 0]) == sorted(expected)


def test_the_byte_scan_is_close_and_ignores_its_batch():
    points = unit(np.random.default_rng(0).normal(size=(500, 384)).astype(np.float32))
    scan = Scan(points)
    assert scan.products(points[:9]) == pytest.approx(points[:9] @ points.T, abs=0.005)
    assert np.array_equal(scan.products(points[:9])[3], scan.products(points[3:4])[0])


def test_near_duplicate_frames_vote_once():
    random = np.random.default_rng(2)
    distinct = random.normal(size=(10, 64))
    frames = np.repeat(distinct, 300, axis=0) + random.normal(0, 0.05, (3000, 64))
    examples = Examples(frames.astype(np.float32), ("a",), np.ones((3000, 1), np.float32))
    assert calibrate(examples, np.zeros(64), 0.9, DEFAULTS.mcm).voters.tolist() == list(
        range(0, 3000, 300)
    )
