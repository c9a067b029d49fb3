"""What fitted regimes make of windows: likelihoods, misfit, unusual tags."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from replication.jit import jit
from replication.models.regimes.marginal import Gaussians, Marginal
from replication.models.regimes.scattered import release
from replication.models.regimes.state import Regimes
from replication.models.regimes.windows import stalls, standardise, stuck_tags

CHUNK = 512  #: Windows scored at a time: small enough to stay in the processor's cache.
_PATTERNS = 64  # patterns of missing readings whose algebra is kept
_RARE, _FEW = 8, 24  # under this many windows, with up to this many gaps, take the quick route
_WORST = 20  # one tag's squared standard score that counts as much as a misfit of 1 in all tags
_NEGLIGIBLE = 37  # a term whose logarithm is this much lower is lost in double precision


class Assessment(NamedTuple):
    """A row a window."""

    log_likelihood: np.ndarray  #: (n, classes), up to a term that all classes share
    misfit: np.ndarray  #: (n,) squared distance to the likeliest regime, a reading: about 1
    strangeness: np.ndarray  #: (n,) log misfit, with extra weight on the worst tag
    departures: np.ndarray  #: (n, variables) squared standard scores against the reference
    stalled: np.ndarray  #: (n,) whether the plant stands still, so that only levels were judged
    offsets: np.ndarray  #: (n, variables) the latest standard scores against the reference


class Scorer:
    """Scores windows. Departures are from class number ``reference``, or the typical class."""

    def __init__(self, model: Regimes, reference: int | None = None) -> None:
        self.model = model
        self.whole = Gaussians(model)
        centre = model.origin if reference is None else model.means[model.owners == reference][0]
        self.levels = np.linalg.solve(model.whitening, centre)
        self.reference = centre @ model.whitening  # its pull
        self.given_rest, self.alone = 1 / np.diag(self.whole.precision), 1 / model.variances
        self.log_stuck = np.log(model.stuck_rates) * model.watched
        self.log_moving = np.log1p(-model.stuck_rates) * model.watched
        # A lively tag that never moves in one class marks it, however far its levels have drifted.
        marks = (model.stuck_rates > 0.5) & model.lively
        self.log_stuck = self.log_stuck * np.where(marks.any(axis=0), model.horizon, 1)
        self.stuck_surprise = -2 * np.median(self.log_stuck, axis=0)
        self.marginals: dict[bytes, Marginal] = {}

    def assess(self, raw: np.ndarray) -> Assessment:
        """Score windows (n, horizon, variables), in engineering units."""
        m = self.model
        raw = np.ascontiguousarray(raw)
        x = standardise(raw, m.centre, m.scale).reshape(len(raw), -1)
        missing = np.isnan(x)
        if missing.any():
            np.copyto(x, self.levels, where=missing)
            result = self._by_pattern(x, missing)
            result.log_likelihood[missing.all(axis=1)] = 0  # a tie, whatever the rounding
        else:
            result = self._running(x, missing[0])

        result.offsets[missing[:, -len(m.centre) :]] = np.nan
        stuck, seen = stuck_tags(raw)
        result.log_likelihood[:] += stuck @ self.log_stuck.T + (seen ^ stuck) @ self.log_moving.T
        result.departures[:] += stuck * self.stuck_surprise
        result.stalled[:] = stalled = stalls(stuck, m.lively)
        if stalled.any():
            latest = standardise(raw[stalled, -1:], m.centre, m.scale)[:, 0]
            for whole, part in zip(result, self._at_rest(latest), strict=False):
                whole[stalled] = part
        return result

    def _by_pattern(self, x: np.ndarray, missing: np.ndarray) -> Assessment:
        """Score together the windows that lack the same readings."""
        groups: dict[bytes, list[int]] = {}
        gaps, patterns = np.count_nonzero(missing, axis=1), np.packbits(missing, axis=1)
        for row in np.flatnonzero(gaps).tolist():
            groups.setdefault(patterns[row].tobytes(), []).append(row)
        common, rare = [np.flatnonzero(gaps == 0).tolist()], []
        for rows in groups.values():
            if len(x) >= _RARE > len(rows) and gaps[rows[0]] <= _FEW:
                rare += rows
            else:
                common.append(rows)
        # All rows take the commonest pattern first, which is quicker than picking out its own.
        usual, *others = sorted(common, key=len, reverse=True)
        result = self._running(x, missing[usual[0]] if usual else np.zeros(x.shape[1], bool))
        parts = [(rows, self._running(x[rows], missing[rows[0]])) for rows in others if rows]
        if rare:
            parts.append((rare, self._scattered(x[rare], missing[rare])))
        for rows, part in parts:
            for whole, own in zip(result, part, strict=True):
                whole[rows] = own
        return result

    def _marginal(self, missing: np.ndarray) -> Marginal:
        found = self.marginals.get(key := missing.tobytes())
        if found is None:
            if len(self.marginals) >= _PATTERNS:
                self.marginals = {}
            found = self.marginals[key] = Marginal(self.whole, missing)
        return found

    def _running(self, x: np.ndarray, missing: np.ndarray) -> Assessment:
        """Score standardised, flattened windows that all lack the ``missing`` readings."""
        marginal = self._marginal(missing)
        placed = marginal.place(x)
        mixed = self._mix(placed.distances, marginal.log_det[None], np.array([marginal.size]))
        unexplained = marginal.unexplained(placed, mixed[1])
        return self._sum_up(x, *mixed, unexplained, placed.pulls, marginal.project(self.reference))

    def _scattered(self, x: np.ndarray, missing: np.ndarray) -> Assessment:
        """Give the same results as ``_running``, for windows that each have their own few gaps."""
        noise, whole = self.model.noise, self._marginal(np.zeros(x.shape[1], bool))
        placed, gaps = whole.place(x), missing.sum(axis=1, keepdims=True)
        scores = np.pad(placed.scores, [(0, 0), (0, 1), (0, 0)])
        saved, log_det, steps = release(missing, placed.pulls, scores, *self._with_reference)
        mixed = self._mix(
            np.maximum(placed.distances - saved[:, :-1] / noise, 0),
            whole.log_det + log_det[:, :-1] - gaps * np.log(noise),
            x.shape[1] - gaps[:, 0],
        )

        def completed(step: np.ndarray) -> np.ndarray:
            filled = x.copy()
            filled[missing] -= step[np.arange(step.shape[1]) < gaps]
            return filled

        placed = whole.place(completed(steps[np.arange(len(x)), mixed[1]]))
        pulls = completed(steps[:, -1]) @ self.whole.precision
        return self._sum_up(x, *mixed, whole.unexplained(placed, mixed[1]), pulls, self.reference)

    @cached_property
    def _with_reference(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return what ``release`` needs of each regime, with the reference as a last one."""
        g = self.whole
        return (
            g.precision,
            np.vstack([g.mean_pulls, self.reference]),
            np.ascontiguousarray(np.pad(g.loadings.mT, [(0, 1), (0, 0), (0, 0)])),
            np.pad(g.shrunk, [(0, 1), (0, 0)]),
        )

    def _mix(
        self, distances: np.ndarray, log_det: np.ndarray, size: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each class's log-likelihood, the likeliest regime, and its misfit."""
        m = self.model
        # Student's t for each regime, then the mixture for each class
        regimes = np.log(1 + distances / m.tails) * (-(m.tails + size[:, None]) / 2)
        regimes += np.log(m.shares) - log_det / 2
        likeliest = regimes.argmax(axis=1)
        misfit = (distances[np.arange(len(distances)), likeliest] + 1) / (size + 1)
        return _log_sums(regimes, m.owners), likeliest, misfit

    def _sum_up(
        self,
        x: np.ndarray,
        log_likelihood: np.ndarray,
        likeliest: np.ndarray,
        misfit: np.ndarray,
        unexplained: np.ndarray,
        pulls: np.ndarray,
        reference: np.ndarray,
    ) -> Assessment:
        """Judge each tag alone, and by how far it lies from what the other readings predict."""
        m, tags = self.model, len(self.model.centre)
        worst = _by_tag(unexplained, np.zeros(x.shape[1]), self.given_rest, tags).max(axis=1)
        strangeness = np.log(misfit + worst / m.noise[likeliest] / _WORST)
        departures = _by_tag(x, self.levels, self.alone, tags)
        departures += _by_tag(pulls, reference, self.given_rest, tags)
        offsets = (x[:, -tags:] - self.levels[-tags:]) * np.sqrt(self.alone[-tags:])
        return Assessment(
            log_likelihood, misfit, strangeness, departures, np.zeros(len(x), bool), offsets
        )

    def _at_rest(self, latest: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Score a stalled plant. Its dynamics no longer hold, so each tag's level stands alone."""
        m = self.model
        log_likelihood = _cauchy(latest, m.rest_levels, m.rest_spreads)
        log_likelihood += m.stall_priors
        best = log_likelihood.argmax(axis=1)
        squares = np.square((latest - m.rest_levels[best]) / m.rest_spreads[best])
        misfit = np.nanmean(np.minimum(squares, 9), axis=1)
        strangeness = np.log1p(misfit / 2) + 2 * (m.stall_rates[best] == 0)
        return log_likelihood, 1 + misfit, strangeness


@jit(nogil=True)
def _log_sums(logs: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Return the logarithm of the sum of each owner's terms, given theirs."""
    sums = np.full((len(logs), owners[-1] + 1), -np.inf)
    for t in range(len(logs)):
        for k, owner in enumerate(owners):
            high, gap = max(sums[t, owner], logs[t, k]), abs(sums[t, owner] - logs[t, k])
            sums[t, owner] = high + np.log(1 + np.exp(-gap)) if gap < _NEGLIGIBLE else high
    return sums


@jit(nogil=True, fastmath=True)
def _by_tag(values: np.ndarray, centre: np.ndarray, weights: np.ndarray, tags: int) -> np.ndarray:
    """Return each tag's weighted square from the centre, as a mean over the window."""
    horizon = len(centre) // tags
    v, c, w = values.reshape(-1, horizon, tags), centre.reshape(-1, tags), weights.reshape(-1, tags)
    means, share = np.zeros((len(values), tags)), 1 / horizon
    for t in range(len(values)):
        for lag in range(horizon):
            for j in range(tags):
                means[t, j] += share * w[lag, j] * (v[t, lag, j] - c[lag, j]) ** 2
    return means


@jit(nogil=True, error_model="numpy")
def _cauchy(x: np.ndarray, levels: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Return each class's log-density of independent Cauchy readings, without those missing."""
    logs = np.zeros((len(x), len(levels)))
    for t in range(len(x)):
        for k in range(len(levels)):
            product = 1.0  # a logarithm is dear, so it waits until this is about to overflow
            for j in range(x.shape[1]):
                if not np.isnan(x[t, j]):
                    product *= spreads[k, j] + (x[t, j] - levels[k, j]) ** 2 / spreads[k, j]
                if product > 1e200 or j == x.shape[1] - 1:
                    logs[t, k], product = logs[t, k] - np.log(product), 1.0
    return logs
