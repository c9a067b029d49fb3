"""Weigh the parts and set the filter, on training data that the parts have not seen."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from replication.data.marks import changes
from replication.diagnosis.diagnoser.evidence import PARTS, Filter
from replication.diagnosis.diagnoser.learning import HeldOut
from replication.diagnosis.diagnoser.timeline import Timeline

FALSE_ALARMS = 0.005  #: The share of normal samples that may raise an alarm for free.
#: The loss is the balanced error rate, plus PRICE * (sqrt(false alarms) - sqrt(FALSE_ALARMS)). The
#: first false alarms are dear, but no rate is worth muting the model for.
PRICE = 0.4
#: One run of normal operation does not show how far the next may wander, so its false alarms cost
#: this many times more, and the caution ends one step higher.
ONE_RUN = 3.0
#: A change of the settings must lower the loss by this many standard errors, over held-out
#: episodes, and by EARN for each part that it adds. Few episodes therefore leave the defaults.
CLEARLY, EARN = 1.3, 0.005
CAUTIONS = (-0.5, -0.25, 0.0, 0.05, 0.1, 0.15, 0.22, 0.3, 0.45, 0.65, 1.0, 1.5, 2.5, 4.0, 8.0, 30.0)
_USUAL_CAUTION, _PULL = 0.15, 0.03  # the loss of each unit of caution away from the usual one
_PRIOR = 0.25  # the share of the trees' prior log-odds for normal that is taken back
#: The trees' scores are bounded. More caution than this mutes any fault of which they are not
#: nearly sure, so only a rate that the user asks for goes beyond it.
_MOST_CAUTION = 1.0
_WINDOW = 0.4  # the regimes' weight times the horizon: windows overlap and repeat each other
_POWERS = (0.1, 0.17, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4)
Choices = Mapping[str, tuple[float, ...]]

# Two ways to weigh. The first value of each setting is its default, and the regimes' weight is in
# units of _WINDOW / horizon. The linear part never leads: it extrapolates without any doubt.
#: The trees lead, and the regimes' say is small. This suits plants whose runs differ.
TREES_LEAD: Choices = {
    "regimes": (1, 0),
    "linear": (0.6, 0),
    "trees": (3,),
    "slow": (0, 0.5),
    "ceiling": (2, 6),
}
#: The regimes lead. This suits a plant that repeats itself, as a simulator does.
REGIMES_LEAD: Choices = {
    "regimes": (1, 1 / 9, 0.25, 0.5, 3, 9),
    "linear": (0,),
    "trees": (0, 0.3),
    "slow": (0, 0.15),
    "ceiling": (100, 4, 2),
}
_ALONE: Choices = {**REGIMES_LEAD, "trees": (0,), "slow": (0,)}


def _trees_lead(settings: Filter) -> bool:
    return settings.weights[PARTS.index("trees")] >= 1


def fair(timeline: Timeline, codes: np.ndarray, misfit: np.ndarray) -> np.ndarray:
    """Mark the held-out samples but for a fault's only transient, which the final model sees."""
    once = [code for code in timeline.blocked if code != timeline.normal]
    return ~np.isin(codes, once) | (misfit <= 2 * np.median(misfit))


class Tuner:
    """Finds the settings that suit a held-out stream.

    Args:
        timeline: The training samples.
        held: What the parts made of held-out samples.
        chosen: Marks those of them to use.
        rate: The false alarms that the user allows, or None to weigh them against errors.
    """

    def __init__(
        self, timeline: Timeline, held: HeldOut, chosen: np.ndarray, rate: float | None
    ) -> None:
        t, rows = timeline, held.rows[chosen]
        self.timeline, self.rate = t, rate
        self.scores, self.codes = held.scores[chosen], t.codes[rows]
        resumed = changes(t.units[rows]) & (np.diff(rows, prepend=-2) != 1)
        self.starts = (t.starts[rows] | resumed) & (t.switching > 0)
        self.episodes = np.cumsum(changes(t.episodes[rows]) | changes(t.folds[rows])) - 1
        self.fair = fair(t, self.codes, held.seen.misfit[chosen])
        sizes = np.bincount(self.codes, self.fair)
        self.shares = self.fair / np.maximum(sizes, 1)[self.codes] / np.count_nonzero(sizes)
        self.losses = cache(self._losses)

    def tune(self, horizon: int, pooled: bool, steady: bool) -> Filter:
        """Return the settings. Unless ``pooled``, only the first part has weight.

        On a ``steady`` plant the regimes lead unless the trees are clearly better, and on any other
        it is the other way round.
        """
        self._unit = _WINDOW / horizon
        # A settled condition is left less readily than the labels change: evidence can overrule it.
        usual = float(np.clip(self.timeline.switching / 10, 1e-4, 0.05))
        self._switchings = (usual, 0.05, 1.0)
        best = self._search(REGIMES_LEAD if pooled else _ALONE)
        if pooled:
            trees = self._search(TREES_LEAD)
            best = self._better(best, [trees]) if steady else self._better(trees, [best])
        if self.timeline.normal is not None:
            best = self._final_caution(best)
        return replace(best, sharpness=self._sharpness(best))

    def beliefs(self, settings: Filter) -> np.ndarray:
        """Return the stream's probabilities (samples, classes), not yet calibrated."""
        t, lost = self.timeline, np.zeros(len(self.codes))
        return settings.run(
            self.scores, lost, t.normal, settings.opening(t.classes, t.normal), self.starts
        )

    def _search(self, choices: Choices) -> Filter:
        """Start from the defaults, and change one setting at a time while that clearly helps."""
        choices = {"switching": self._switchings, **choices}
        best = Filter(
            (0.0,) * len(PARTS), 0.0, 0.0 if self.timeline.normal is None else _USUAL_CAUTION
        )
        for name, values in choices.items():
            best = self._with(best, name, values[0])
        best = self._cautious(best)
        for _ in range(2):
            for name in ("slow", *choices):
                rivals = [self._with(best, name, value) for value in choices[name]]
                best = self._better(best, map(self._cautious, rivals))
        return best

    def _with(self, settings: Filter, name: str, value: float) -> Filter:
        if name not in PARTS:
            change: Any = {name: float(value)}
            return replace(settings, **change)
        weights = list(settings.weights)
        weights[PARTS.index(name)] = value * (self._unit if name == PARTS[0] else 1.0)
        return replace(settings, weights=tuple(weights))

    def _better(self, settings: Filter, rivals: Iterable[Filter]) -> Filter:
        """Return the rival that beats ``settings`` most clearly, or else ``settings``."""

        def gain(rival: Filter) -> float:
            saved = self.losses(settings) - self.losses(rival)
            added = max(settings.weights.count(0) - rival.weights.count(0), 0)
            return float(saved.sum() - CLEARLY * np.sqrt(saved @ saved) - EARN * added)

        return max([settings, *rivals], key=gain)

    def _final_caution(self, settings: Filter) -> Filter:
        levels: list[Filter] = [replace(settings, caution=level) for level in CAUTIONS]
        if self.rate is None and _trees_lead(settings):
            levels = [level for level in levels if level.caution <= _MOST_CAUTION]
        one_run = self.timeline.normal in self.timeline.blocked
        if self.rate is None and not one_run:
            return self._better(replace(settings, caution=self._usual_caution(settings)), levels)
        at = levels.index(min(levels, key=self._loss))
        return levels[at + (one_run and CAUTIONS[at] < 1)]

    def _cautious(self, settings: Filter) -> Filter:
        """Move the caution a step at a time, for as long as the loss falls."""
        while self.timeline.normal is not None:
            at = CAUTIONS.index(settings.caution)
            near = (replace(settings, caution=level) for level in CAUTIONS[max(at - 1, 0) : at + 2])
            if (best := min(settings, *near, key=self._loss)) == settings:
                break
            settings = best
        return settings

    def _usual_caution(self, settings: Filter) -> float:
        """Return the default. Leading trees drew normal as often as all faults, and need less."""
        usual = _USUAL_CAUTION - _trees_lead(settings) * _PRIOR * np.log(self.timeline.classes - 1)
        return min(CAUTIONS, key=lambda level: abs(level - usual))

    def _loss(self, settings: Filter) -> float:
        pull = _PULL * abs(settings.caution - self._usual_caution(settings))
        return self.losses(settings).sum() + pull * (1 if self.rate is None else 0.1)

    def _losses(self, settings: Filter) -> np.ndarray:
        """Return each held-out episode's part of the loss."""
        t = self.timeline
        wrong, normal = self.beliefs(settings).argmax(axis=1) != self.codes, self.codes == t.normal
        alarms = wrong & normal
        rate = alarms.sum() / max(normal.sum(), 1)
        if self.rate is None:
            price = max(np.sqrt(rate) - np.sqrt(FALSE_ALARMS), 0) * PRICE
            price *= ONE_RUN if t.normal in t.blocked else 1
        else:  # dearer than any errors, and falling towards the rate that is allowed
            price = (1 + rate) * (rate > self.rate)
        return np.bincount(
            self.episodes, wrong * self.shares + alarms * price / max(alarms.sum(), 1)
        )

    def _sharpness(self, settings: Filter) -> float:
        """Return the power with the least Brier score: a half, unless another is clearly better."""
        beliefs = self.beliefs(settings)[self.fair]
        truth = self.codes[self.fair, None] == np.arange(beliefs.shape[1])

        def brier(power: float) -> float:
            errors = replace(settings, sharpness=power).calibrated(beliefs) - truth
            return float(np.square(errors).sum(axis=1).mean() + EARN * np.log2(2 * power) ** 2)

        return min(_POWERS, key=brier)
