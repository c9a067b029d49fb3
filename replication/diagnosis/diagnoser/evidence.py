"""Evidence over time: from the parts' scores for each sample to each class's probability now."""

from dataclasses import dataclass

import numpy as np

from replication.jit import jit

PARTS = ("regimes", "linear", "trees", "slow")
ALERT = 2  #: How much more the regimes' evidence between normal operation and a fault counts.
#: The regimes' leads of up to 1 are mostly estimation error, which persists from sample to sample.
#: The rest of a lead counts this many times.
CLEAR = 4
#: The regimes' scores are sums over a window, and so larger than the other parts'. Caution counts
#: this many times in them.
REGIME_CAUTION = 5
#: Added to a probability before its logarithm is taken, so that no part has a veto.
DOUBT = 0.02
_WORST_FIT = 5  # the misfit at which the regimes' evidence is damped the most


@dataclass(frozen=True)
class Filter:
    """How evidence is weighed and kept. ``Diagnoser.fit`` tunes it on held-out training data.

    Attributes:
        weights: The weight of each of ``PARTS``.
        switching: The chance a sample that a settled condition ends. At 1, nothing is kept.
        caution: What is added to each part's score for normal operation.
        ceiling: The most evidence that the regimes give at one sample: low where readings spike.
        sharpness: The power that calibrates the probabilities.
        rethink: The chance a sample that a tentative diagnosis is drawn afresh.
        settle: The chance a sample that it becomes settled.
        trust: The share of the opening belief that is set aside for normal operation.
    """

    weights: tuple[float, ...]
    switching: float
    caution: float = 0.0
    ceiling: float = 100.0
    sharpness: float = 1.0
    rethink: float = 0.2
    settle: float = 1e-3
    trust: float = 0.9

    def opening(self, classes: int, normal: int | None) -> np.ndarray:
        """Return the belief at the start of a run: each class as tentative, then as settled."""
        belief = np.array([np.full(classes, 1 / classes), np.zeros(classes)])
        if normal is not None:
            belief[0] = (1 - self.trust) * belief[0] + self.trust * (np.arange(classes) == normal)
        return belief

    def run(
        self,
        scores: np.ndarray,
        lost: np.ndarray,
        normal: int | None,
        belief: np.ndarray,
        starts: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return each sample's probabilities, not yet calibrated, and update ``belief``.

        Args:
            scores: (samples, parts, classes) each part's evidence.
            lost: (samples,) rises to 1 as the readings that reveal some class go missing. A gap is
                no reason to favour normal operation, and a settled diagnosis loses its hold.
            normal: The position of normal operation among the classes.
            belief: From :meth:`opening`, or from the samples before.
            starts: (samples,) marks those before which the belief returns to where it began.
        """
        settings = np.array(
            [self.switching, self.rethink, self.settle, self.caution, self.ceiling], float
        )
        starts = np.zeros(len(lost), bool) if starts is None else starts
        return _forward(
            scores,
            lost,
            starts,
            -1 if normal is None else normal,
            belief,
            np.array(self.weights, float),
            settings,
        )

    def calibrated(self, probabilities: np.ndarray) -> np.ndarray:
        """Raise probabilities to the power ``sharpness``, and make them sum to 1 again."""
        powers = probabilities**self.sharpness
        return powers / powers.sum(axis=1, keepdims=True)


def damp(log_likelihood: np.ndarray, misfit: np.ndarray, normal: int | None) -> np.ndarray:
    """Turn the regimes' log-likelihoods (samples, classes) into evidence, at most 0."""
    # Where even the best class fits badly, its lead over the others means little.
    evidence = log_likelihood / (misfit.clip(1, _WORST_FIT) ** 2)[:, None]
    if normal is not None:
        # A bad fit is no reason to doubt that something is wrong, so alarms are not damped.
        evidence[:, normal] = -np.inf
        rival = np.arange(len(evidence)), evidence.argmax(axis=1)
        lead = log_likelihood[:, normal] - log_likelihood[rival]
        evidence[:, normal] = evidence[rival] + ALERT * lead
    return evidence - evidence.max(axis=1, keepdims=True)


def soften(scores: np.ndarray) -> np.ndarray:
    """Turn log-likelihoods (n, classes) into evidence that is bounded by ``DOUBT``."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.log(odds / odds.sum(axis=1, keepdims=True) + DOUBT)


@jit(nogil=True, error_model="numpy")
def _forward(
    scores: np.ndarray,
    lost: np.ndarray,
    starts: np.ndarray,
    normal: int,
    belief: np.ndarray,
    weights: np.ndarray,
    settings: np.ndarray,
) -> np.ndarray:
    samples, parts, classes = scores.shape
    switching, rethink, settle, caution, ceiling = settings
    rethink = max(rethink, switching)
    settle = min(settle, 1 - rethink)
    probabilities, evidence = np.empty((samples, classes)), np.empty(classes)
    opening = belief.copy()
    for t in range(samples):
        for k in range(classes if starts[t] else 0):
            belief[0, k], belief[1, k] = opening[0, k], opening[1, k]
        sight, top = 1 - lost[t], -np.inf
        for k in range(classes):
            favour = REGIME_CAUTION * caution * sight if k == normal else 0.0
            evidence[k] = weights[0] * (scores[t, 0, k] + favour)
            top = max(top, evidence[k])
        for k in range(classes):
            lead = evidence[k] - top
            evidence[k] = max(lead + (CLEAR - 1) * min(lead + 1, 0.0), -ceiling)
            for part in range(1, parts):
                evidence[k] += (
                    weights[part] * sight * (scores[t, part, k] + caution * (k == normal))
                )
        advance(belief, evidence, min(switching + rethink * lost[t] ** 2, 1.0), rethink, settle)
        for k in range(classes):
            probabilities[t, k] = belief[0, k] + belief[1, k]
    return probabilities


@jit(nogil=True, error_model="numpy", inline="always")
def advance(
    belief: np.ndarray, evidence: np.ndarray, switching: float, rethink: float, settle: float
) -> None:
    """Take one step of the forward filter. Row 0 of ``belief`` is tentative, and row 1 settled."""
    classes = len(evidence)
    fresh = total = 0.0
    for k in range(classes):
        fresh += (rethink * belief[0, k] + switching * belief[1, k]) / classes
    for k in range(classes):
        likelihood, settling = np.exp(evidence[k]), settle * belief[0, k]
        belief[1, k] = likelihood * ((1 - switching) * belief[1, k] + settling)
        belief[0, k] = likelihood * ((1 - rethink) * belief[0, k] - settling + fresh)
        total += belief[0, k] + belief[1, k]
    for k in range(classes):
        belief[0, k] /= total
        belief[1, k] /= total
