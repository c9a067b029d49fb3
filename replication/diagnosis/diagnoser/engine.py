"""A fitted diagnoser as plain data, and the stream that applies it. It needs no scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from replication.data.runs import moving_horizon
from replication.diagnosis.diagnoser import habit, novelty
from replication.diagnosis.diagnoser.alarm import Limits
from replication.diagnosis.diagnoser.context import Context
from replication.diagnosis.diagnoser.dynamics import Dynamics, Signals
from replication.diagnosis.diagnoser.envelope import Envelope
from replication.diagnosis.diagnoser.evidence import PARTS, Filter, damp
from replication.diagnosis.diagnoser.parts.linear import Linear
from replication.diagnosis.diagnoser.parts.slow import Slow
from replication.diagnosis.diagnoser.parts.trees import Trees
from replication.diagnosis.threads import on_all_cores
from replication.models.regimes.scoring import CHUNK, Assessment, Scorer
from replication.models.regimes.state import Regimes

_VOTE = 5.0  # the log-odds that a bare prediction stands for
_THREADED, _BLOCK = 8 * CHUNK, 40 * CHUNK  # samples that repay threads, and that are copied at once
_REMEMBERING = ("context", "dynamics", "envelope", "profile", *PARTS[1:])
Memory = dict[str, np.ndarray]


@dataclass(frozen=True)
class Diagnosis:
    """The answers for n samples.

    Attributes:
        best: (n,) the position in ``classes_`` of the most probable class.
        unknown: (n,) whether no class fits.
        probabilities: (n, classes), given that the class is a known one.
        novelty: (n,) about 0 in a known condition, and over 1 where no class fits.
        drivers: (n, up to 3) the leading tags' positions, strongest first, or -1.
    """

    best: np.ndarray
    unknown: np.ndarray
    probabilities: np.ndarray
    novelty: np.ndarray
    drivers: np.ndarray


@dataclass(frozen=True)
class Engine:
    """All that a diagnoser has learnt. A part that it does not need is None, and is not run.

    Attributes:
        tags: The number of tags.
        classes: The number of classes.
        normal: The position among them of normal operation.
        horizon: Samples in the window that ``classifier`` takes.
        context: Takes the effect of the context tags out of the others.
        dynamics: Makes the signals for ``envelope``, ``linear``, ``trees`` and ``slow``.
        envelope: Charts the samples that pass for normal operation.
        limits: Say when those charts raise an alarm.
        regimes: The first part, which also says how well a class fits.
        profile: Says how well a class should fit.
        classifier: Any scikit-learn classifier, to judge whole windows in the regimes' place.
        linear: The second part.
        trees: The third part.
        slow: The fourth part.
        hold: Samples with no reading at all for which a diagnosis stands.
        allowance: The most novelty that a run may get used to.
        filter: Weighs the parts, and keeps their evidence over time.
    """

    tags: int
    classes: int
    normal: int | None
    horizon: int
    context: Context | None = None
    dynamics: Dynamics | None = None
    envelope: Envelope | None = None
    limits: Limits | None = None
    regimes: Regimes | None = None
    profile: novelty.Profile | None = None
    classifier: Any = None
    linear: Linear | None = None
    trees: Trees | None = None
    slow: Slow | None = None
    hold: int = 5
    allowance: float = 0.0
    filter: Filter | None = None

    def stream(self, state: Memory | None = None) -> "Stream":
        """Start a run, or carry on from a ``Stream.state()``."""
        return Stream(self, state)

    def memory(self) -> Memory:
        """Return what a run remembers, as it is before the first sample."""
        memory = {
            "silence": np.array([self.hold]),
            "habit": np.zeros(3),
        }
        if self.regimes and self.filter:
            memory["belief"] = self.filter.opening(self.classes, self.normal)
            memory["past"] = np.full((self.regimes.horizon - 1, self.tags), np.nan)
        for part in filter(None, (getattr(self, name) for name in _REMEMBERING)):
            memory |= part.memory()
        return memory

    def assess(self, windows: np.ndarray) -> Assessment:
        """Score windows by the regimes. ``classifier``, if any, judges those that are whole."""
        seen, latest = self._scorer.assess(windows), windows[:, -self.horizon :]
        if self.classifier is not None and (whole := ~np.isnan(latest).any(axis=(1, 2))).any():
            from replication.shaping import shaped

            inputs = shaped(self.classifier, latest[whole])
            if hasattr(self.classifier, "predict_proba"):
                seen.log_likelihood[whole] = np.log(self.classifier.predict_proba(inputs) + 1e-30)
            else:
                votes = self.classifier.predict(inputs)[:, None] == self.classifier.classes_
                seen.log_likelihood[whole] = _VOTE * votes
        return seen

    def scores(
        self, seen: Assessment, signals: Signals | None, memory: Memory, rows: Any = slice(None)
    ) -> np.ndarray:
        """Return each part's evidence (samples, parts, classes) at some ``rows`` of the signals."""
        scores = np.zeros((len(seen.misfit), len(PARTS), self.classes))
        scores[:, 0] = damp(seen.log_likelihood, seen.misfit, self.normal)
        for number, name in enumerate(PARTS[1:], 1):
            if part := getattr(self, name):
                scores[:, number] = part.scores(signals, memory, rows)
        return scores

    @cached_property
    def _scorer(self) -> Scorer:
        assert self.regimes
        return Scorer(self.regimes, self.normal)


class Stream:
    """One run, diagnosed as its samples arrive. Any chunking gives the same answers."""

    def __init__(self, engine: Engine, state: Memory | None = None) -> None:
        self._engine, self._memory = engine, engine.memory()
        for name, array in self._memory.items() if state is not None else ():
            if np.shape(saved := (state or {}).get(name, ())) != array.shape:
                raise ValueError(f"state is not of this model: its {name!r} does not fit.")
            array[...] = saved

    def state(self) -> Memory:
        """Return the arrays from which ``Diagnoser.stream`` carries on."""
        return {name: array.copy() for name, array in self._memory.items()}

    def update(self, values: ArrayLike) -> Diagnosis:
        """Diagnose the next samples (samples, variables). NaN is a missing reading."""
        values, engine = np.asarray(values, np.float64), self._engine
        if values.ndim != 2 or values.shape[1] != engine.tags:
            raise ValueError(f"values has shape {values.shape}; give (samples, {engine.tags}).")
        n = len(values)
        fields = (
            np.empty(n, np.intp),
            np.empty(n, bool),
            np.empty((n, engine.classes)),
            np.empty(n),
            np.empty((n, min(novelty.DRIVERS, engine.tags)), np.intp),
        )
        for first in range(0, n, _BLOCK):
            for number, parts in enumerate(self._chunks(values[first : first + _BLOCK])):
                for field, part in zip(fields, parts, strict=True):
                    field[first + number * CHUNK :][: len(part)] = part
        return Diagnosis(*fields)

    def _chunks(self, values: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Yield the answers a chunk at a time. The regimes remember nothing, so they work ahead."""
        e, memory, n = self._engine, self._memory, len(values)
        values = np.where(np.isfinite(values), values, np.nan)
        if e.context:
            values = e.context.removed(values, memory)
        chunks = [slice(start, start + CHUNK) for start in range(0, n, CHUNK)]
        if not e.regimes:
            yield from (self._advance(values[rows]) for rows in chunks)
            return
        recent = np.concatenate([memory["past"], values])
        windows, memory["past"] = moving_horizon(recent, e.regimes.horizon), recent[n:].copy()
        spread: Any = on_all_cores if n >= _THREADED else map
        for rows, seen in zip(
            chunks, spread(e.assess, [windows[rows] for rows in chunks]), strict=True
        ):
            yield self._advance(values[rows], seen, novelty.steps(windows[rows]))

    def _advance(
        self, values: np.ndarray, seen: Assessment | None = None, moves: Any = None
    ) -> tuple[np.ndarray, ...]:
        e, memory, n, missing = self._engine, self._memory, len(values), np.isnan(values)
        signals = e.dynamics.signals(values, memory) if e.dynamics else None

        best, probabilities = np.zeros(n, np.intp), np.ones((n, 1))
        strange, strength = np.full(n, -np.inf), np.zeros(values.shape)
        if seen and e.profile and e.filter:
            scores, lost = e.scores(seen, signals, memory), e.profile.lost(missing)
            probabilities = e.filter.run(scores, lost, e.normal, memory["belief"])
            best, probabilities = probabilities.argmax(axis=1), e.filter.calibrated(probabilities)
            strange = e.profile.novelty(seen, moves, best, memory)
            # Leading tags are unusual now and, unless the fault is unknown, typical of its class.
            known = (strange <= novelty.LIMIT)[:, None]
            strength = seen.departures * np.where(known, e.profile.signatures[best], 1)
        if signals and e.envelope and e.limits:
            charts = e.envelope.watch(signals, best == e.normal, memory)
            alarm = e.limits.novelty(charts.peaks, best == e.normal)
            charted = alarm > (novelty.LIMIT if e.profile else -np.inf)
            strange, strength[charted] = np.maximum(strange, alarm), charts.blame[charted]

        rows, heard = np.arange(n), ~missing.all(axis=1)
        calm = (best == e.normal) | (e.normal is None)
        strange = habit.beyond(strange, heard, calm, e.allowance, memory["habit"])
        silence = rows - np.maximum.accumulate(np.where(heard, rows, -1 - memory["silence"]))
        memory["silence"] = silence[-1:]
        unknown = (strange > novelty.LIMIT) | (silence > e.hold)
        if e.context:
            missing[:, e.context.tags] = True
        return best, unknown, probabilities, strange, novelty.leaders(strength, missing)
