"""Each piece of the engine against a closed form or another library."""

import numpy as np
import pandas as pd
import pytest
from ar_plant import CHANGING, plant
from scipy import stats
from scipy.signal import lfilter
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier

from replication.data.runs import Run
from replication.diagnosis.diagnoser import evidence, novelty, ranges
from replication.diagnosis.diagnoser.dynamics import ERROR, LEVEL, Dynamics, Signals
from replication.diagnosis.diagnoser.parts import trees
from replication.diagnosis.diagnoser.parts.linear import Linear
from replication.diagnosis.diagnoser.parts.slow import Slow
from replication.diagnosis.diagnoser.timeline import Timeline


def prepared(runs, classes):
    t = Timeline(runs, np.arange(classes), 0)
    dynamics = Dynamics.fit(t.values, t.ages, t.codes >= 0, t.codes == 0)
    return t, dynamics, dynamics.of_runs(t.values, t.starts)


@pytest.mark.parametrize("switching", [0.01, 1.0])
def test_the_filter_is_the_forward_algorithm(switching):
    scores = -np.random.default_rng(0).exponential(size=(40, 4, 3))
    settings = evidence.Filter((0.0, 0.5, 2.0, 0.0), switching)
    rethink, same = max(settings.rethink, switching), np.eye(3)
    settle = min(settings.settle, 1 - rethink)
    transitions = np.block(
        [
            [(1 - rethink - settle) * same + rethink / 3, settle * same],
            [np.full((3, 3), switching / 3), (1 - switching) * same],
        ]
    )
    belief, expected = settings.opening(3, None).ravel(), []
    for score in scores:
        belief = belief @ transitions * np.tile(np.exp(settings.weights @ score), 2)
        expected.append((belief[:3] + belief[3:]) / belief.sum())
    found = settings.run(scores, np.zeros(40), None, settings.opening(3, None))
    np.testing.assert_allclose(found, expected)


def test_running_mean_matches_pandas():
    values = np.random.default_rng(0).normal(size=(30, 2))
    values[5:9, 0] = np.nan
    expected = pd.DataFrame(values).ewm(alpha=novelty.SMOOTHING, adjust=False, ignore_na=True)
    np.testing.assert_allclose(novelty.running_mean(values, values[0].copy()), expected.mean())


def test_leaders_are_a_stable_sort_of_the_tags_with_readings():
    rng = np.random.default_rng(0)
    strength, missing = rng.integers(4, size=(200, 5)).astype(float), rng.random((200, 5)) < 0.4
    order = np.argsort(-np.where(missing, -1, strength), kind="stable")[:, :3]
    expected = np.where(np.take_along_axis(missing, order, 1), -1, order)
    np.testing.assert_array_equal(novelty.leaders(strength, missing), expected)


def test_dynamics_recover_an_autoregression_and_fill_a_gap_by_its_conditional_mean():
    noise = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 20_000)
    values = lfilter([1], [1, -0.5, -0.3], noise, axis=0)
    _, dynamics, signals = prepared([Run(values, np.zeros(20_000, int))], 1)
    np.testing.assert_allclose(
        dynamics.transition, np.r_[0.3 * np.eye(2), 0.5 * np.eye(2)], atol=0.04
    )
    expected = (noise[:, 0] - 0.8 * noise[:, 1]) / 0.6
    assert np.abs(signals.values[2:, ERROR, 0] - expected[2:]).mean() < 0.05

    gapped = values[:100].copy()
    gapped[50, 0] = np.nan
    level = dynamics.signals(gapped, dynamics.memory()).values[50, LEVEL, 0]
    mean = values[50, 0] - noise[50, 0] + 0.8 * noise[50, 1]
    assert level / dynamics.scale[0] + dynamics.centre[0] == pytest.approx(mean, abs=0.05)


def test_stored_trees_vote_as_scikit_learn_s_do():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 7)).astype(np.float32), rng.integers(3, size=300)
    forest = ExtraTreesClassifier(5, min_samples_leaf=3, random_state=0).fit(X[:200], y[:200])
    votes = trees.Trees.of_forest(forest, 1).vote(X)
    np.testing.assert_allclose(votes, forest.predict_proba(X), atol=1e-6)


def test_the_trees_features_at_some_rows_are_those_of_the_whole_run():
    values = np.random.default_rng(0).normal(size=(50, 1, 2)).astype(np.float32)
    signals, rows = (
        Signals(values, np.zeros((50, 2), bool), np.arange(50)),
        np.array([40, 3, 40, 49]),
    )
    whole, some = (
        trees.features(signals, np.zeros((5, 2), np.float32), trees.WEIGHTS, wanted)
        for wanted in (slice(None), rows)
    )
    np.testing.assert_array_equal(some, whole[rows])


def test_the_trees_features_are_running_means():
    x = np.random.default_rng(0).normal(size=400).astype(np.float32)
    memory, weights = np.zeros((5, 1), np.float32), np.array(trees.WEIGHTS)
    X = trees._features(
        x[:, None, None].copy(), np.arange(400), memory, weights, np.ones(400, bool)
    )
    recent, activity = (
        pd.Series(v).ewm(alpha=a).mean() for v, a in [(x, 0.2), (abs(np.diff(x)), 0.1)]
    )
    np.testing.assert_allclose(X[200:, 1], recent[200:], atol=1e-5)
    np.testing.assert_allclose(X[200:, 3], activity[199:], atol=1e-5)
    np.testing.assert_allclose(X[:300, 4], (x - np.cumsum(x) / np.arange(1, 401))[:300], atol=1e-5)


def test_without_drift_the_linear_part_is_lda():
    t, _, signals = prepared([plant(np.tile(CHANGING, 20), 0, shift=1.5)], 3)
    linear = Linear.fit(signals, t, t.codes >= 0, t.codes == 0)
    lda = LinearDiscriminantAnalysis(priors=np.ones(3) / 3).fit(t.values, t.codes)
    assert (
        np.mean(linear.scores(signals, {}, slice(None)).argmax(1) == lda.predict(t.values)) > 0.93
    )


def test_slow_evidence_finds_the_direction_and_size_of_a_faint_step():
    labels = np.repeat([0, 1], 6000)
    values = np.random.default_rng(0).normal(size=(12_000, 4)) + 0.5 * np.outer(
        labels, [0, 1, 0, 0]
    )
    t, _, signals = prepared([Run(values, labels)], 2)
    slow = Slow.fit(signals, t, t.codes >= 0, t.codes == 0)
    assert np.abs(slow.directions[:, 1]).argmax() == 1
    assert abs(slow.means[1]) == pytest.approx(0.5 * np.sqrt(2 / slow.smoothing - 1), rel=0.15)


def test_charts_of_white_noise_have_the_gaussian_tail():
    values = np.random.default_rng(0).normal(size=(20_000, 1))
    t, dynamics, signals = prepared([Run(values, np.zeros(20_000, int))], 1)
    envelope, wandering = ranges.learn(dynamics, signals, t.codes == 0)
    quick = envelope.watch(signals, t.codes == 0, envelope.memory()).peaks[:, 0, LEVEL]
    assert wandering == 0
    assert np.mean(quick > 2) == pytest.approx(2 * stats.norm.sf(2), rel=0.35)


def test_operating_points_are_split_but_a_ramp_or_a_flickering_tag_is_not():
    rng, rows = np.random.default_rng(0), np.arange(900)
    noise = rng.normal(size=(900, 1))
    points = ranges.operating_points(noise + 30 * (rows[:, None] // 300), rows, 50)
    assert [(p[0], p[-1]) for p in points] == [(0, 299), (300, 599), (600, 899)]
    for levels in (noise, noise + rows[:, None] / 10, 1.0 * (noise > 0)):
        assert len(ranges.operating_points(levels, rows, 50)) == 1
