"""Train an engine: hold out, tune on what was held out, then fit on everything."""

from dataclasses import replace
from typing import Any

import numpy as np

from replication.data.marks import ages, changes
from replication.diagnosis.diagnoser import compression, habit
from replication.diagnosis.diagnoser.alarm import Limits
from replication.diagnosis.diagnoser.engine import Engine
from replication.diagnosis.diagnoser.evidence import PARTS
from replication.diagnosis.diagnoser.learning import OTHER_PARTS, Learner
from replication.diagnosis.diagnoser.novelty import Profile
from replication.diagnosis.diagnoser.timeline import MANY
from replication.diagnosis.diagnoser.tuning import FALSE_ALARMS, Tuner

#: Where faults are known, the charts are only there for new ones. They get this share of the false
#: alarms, and their limits this much more margin.
CHARTS_SHARE, CHARTS_MARGIN = 0.2, 1.25


class Training:
    """One pass over the folds, which serves both the tuning and the estimate.

    Args:
        learner: Fits the parts.
        rate: The false alarms that the user allows, or None for the default.

    Attributes:
        straightness: How compressed the training data are.
        allowance: The most novelty that a run may get used to. It is 0 on a steady plant.
        held: What the parts made of held-out samples. None if there is one class.
        peaks: (samples, charts, signals) the held-out charts of normal operation.
    """

    def __init__(self, learner: Learner, rate: float | None) -> None:
        self.learner, self.timeline, self.rate = learner, learner.timeline, rate
        self.straightness = compression.straightness(self.timeline.values)
        compressed, points = (
            self.straightness > compression.COMPRESSED,
            learner.points(learner.usual),
        )
        self.allowance = habit.allowance(learner.wandering, len(points), compressed)
        self._pooled = learner.model is None and self.timeline.classes > 1
        self.held, self.peaks = learner.hold_out(OTHER_PARTS if self._pooled else ())

    def engine(self) -> Engine:
        """Return the engine, tuned on all folds and fitted on all samples."""
        settings = self.settings()
        weights = settings["filter"].weights if self.held else ()
        parts = [name for name, weight in zip(PARTS[1:], weights[1:], strict=False) if weight]
        return replace(self.learner.fit(None, parts)[0], **settings)

    def settings(self, without: int | None = None) -> dict[str, Any]:
        """Return the engine's tuned fields, from all folds or from all but one."""
        t, held, found = self.timeline, self.held, dict[str, Any]()
        if held:
            chosen = t.folds[held.rows] != without
            codes = t.codes[held.rows]
            found["allowance"] = allowance = self.allowance
            tuner = Tuner(t, held, chosen & self._early(held.rows), self.rate)
            found["filter"] = tuner.tune(self.learner.horizon, self._pooled, not allowance)
            # A stretch that is unlike all others is strange only to the fold that lacked it.
            chosen &= (codes != t.normal) | self.learner.usual[held.rows]
            members = [np.flatnonzero(chosen & (codes == code)) for code in range(t.classes)]
            members = [m if len(m) else np.flatnonzero(codes == c) for c, m in enumerate(members)]
            whole = [code == t.normal or code not in t.blocked for code in range(t.classes)]
            found["profile"] = Profile.fit(
                held.seen, held.moves, members, whole, t.normal, not allowance
            )
        if t.normal is not None:
            rate = self.rate or FALSE_ALARMS
            rate, margin = (rate * CHARTS_SHARE, CHARTS_MARGIN) if held else (rate, 1.0)
            usual = self.learner.usual
            rows = others if (others := usual & (t.folds != without)).any() else usual
            found["limits"] = Limits.fit(self.peaks[rows], rate, self.learner.wandering, margin)
        return found

    def _early(self, rows: np.ndarray) -> np.ndarray:
        """Mark all held-out rows or, with many classes, the first part of each episode."""
        t = self.timeline
        starts = changes(t.episodes[rows]) | changes(t.folds[rows])
        episodes = np.cumsum(starts) - 1
        return ages(starts) < np.bincount(episodes)[episodes] * MANY / t.classes
