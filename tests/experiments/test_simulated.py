"""The experiments on simulated runs, with quick methods in place of the networks."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from replication.data import te
from replication.data.runs import Run
from replication.data.te import sets
from replication.experiments import simulations
from replication.experiments.simulated import (
    methods,
    official_files,
    run_counts,
    settings,
    spread,
)

RIDGE = "quadraticdiscriminantanalysis__reg_param"


@pytest.fixture
def asked(monkeypatch):
    """Replace the simulator by two classes that differ in spread, and note what is asked of it."""
    calls = []

    def runs(part, faults, count=1, *, first=0, whole=True):
        calls.extend((part, number) for number in range(first, first + count))
        return tuple(
            Run(made(part, fault, number), np.full(200, fault))
            for number in range(first, first + count)
            for fault in faults
        )

    def made(*key):
        return (1 + key[1] / 20) * np.random.default_rng(sets.seed(*key)).normal(size=(200, 3))

    monkeypatch.setattr(simulations, "runs", runs)
    monkeypatch.setattr(methods, "conditions", lambda protocol: (1, 20))
    return calls


@pytest.mark.parametrize("whole", [True, False])
def test_the_cached_runs_are_the_simulators(whole):
    cached, direct = (
        source.runs("train", [4, 0], 1, first=3, whole=whole) for source in (simulations, sets)
    )
    for ours, theirs in zip(cached, direct, strict=True):
        np.testing.assert_array_equal(ours.values, theirs.values)
        np.testing.assert_array_equal(ours.labels, theirs.labels)


def test_every_searched_setting_exists_and_each_method_has_a_rival():
    for method, changes in settings.CHANGES.items():
        usual = methods.official(method).estimator.get_params()
        assert any(usual[name] != value for change in changes for name, value in change), method
        assert {name for change in changes for name, _ in change} <= set(usual)


def test_a_search_prefers_only_a_rival_that_wins_again_on_new_validation_runs(asked, monkeypatch):
    blunt = methods.official("QDA").set(**{RIDGE: 1.0})  # it sees no difference of spread
    train = simulations.runs("train", (1, 20))
    blunt = type(blunt)(blunt.estimator, type(blunt.split)(train, ()), horizon=1)
    monkeypatch.setattr(methods, "official", lambda method: blunt)
    monkeypatch.setattr(settings, "_validation", settings._validation.__wrapped__)
    asked.clear()
    first = settings.first_round({"QDA": [((RIDGE, 1.0),), ((RIDGE, 0.01),)]})
    assert first.change.tolist() == [(), ((RIDGE, 0.01),)] and first.lead[1] > 0.1
    earlier = set(asked)
    asked.clear()
    assert settings.second_round(first).preferred.to_dict() == {"QDA": True}
    assert {part for part, _ in earlier | set(asked)} == {"validation"}
    assert not earlier & set(asked)
    lucky = first.assign(change=[(), ((RIDGE, 0.9999),)])
    assert settings.second_round(lucky).preferred.to_dict() == {"QDA": False}
    assert settings.second_round(first.assign(lead=0.0)).empty


def test_each_fresh_pair_trains_and_is_scored_on_its_own_runs(asked):
    result = spread.results(["QDA"], 3)["QDA"]
    assert sorted(asked) == [(part, n) for part in ("test", "train") for n in range(3)]
    own = np.concatenate([run.values[2:] for run in simulations.runs("train", (1, 20), first=2)])
    np.testing.assert_allclose(result.models[2][0].mean_[-3:], own.mean(axis=0))
    assert spread.scores({"QDA": result}).QDA.index.tolist() == [0, 1, 2]


def test_the_range_holds_one_more_pair_95_times_in_100():
    draws = np.random.default_rng(0).normal(0.7, 0.04, (6, 4000))
    found = spread.ranges(pd.DataFrame(draws[:5]), pd.Series(draws[5]))
    inside = found.published.between(found.low, found.high)
    assert stats.binomtest(int(inside.sum()), len(inside), 0.95).pvalue > 0.01


def test_run_counts_train_on_so_many_runs_and_score_the_same_test_runs(asked, monkeypatch):
    tasks, score = {}, run_counts.heads.score
    monkeypatch.setattr(run_counts.heads, "score", lambda own, _: tasks.update(own) or score(own))
    results = run_counts.results((1, 4), 3, names={methods.EIGHTEEN: ["QDA"]})
    sizes = {key[2]: (len(own.split.train), len(own.split.test)) for key, own in tasks.items()}
    assert sizes == {1: (2, 6), 4: (8, 6)}
    expected = [results[methods.EIGHTEEN, "QDA", count].row.accuracy for count in (1, 4)]
    assert run_counts.curves(results).accuracy.tolist() == pytest.approx(expected)


def test_agreement_counts_equal_values_and_frozen_rows():
    normal, frozen = (te.load_run(fault, "test").values for fault in (0, 6))
    changed = normal.copy()
    changed[7, 0] += 1
    found = official_files.agreement(
        {("test", 0): (changed, normal), ("test", 6): (frozen, frozen)}
    )
    assert (found["values"] - found.equal).tolist() == [1, 0]
    assert found.exact_rows.tolist() == [7, 960] and found.frozen.tolist() == [0, 682]


def test_only_files_with_one_seed_share_their_noise():
    assert official_files.shared_noise(19) > 0.9 > 0.2 > abs(official_files.shared_noise(11))
