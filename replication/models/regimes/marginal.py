"""Distances to the regimes, whichever readings are missing.

With the whitening W, a window's *pull* is ``x W'W``: the gradient of half its squared length. In
terms of pulls no window need be whitened, which saves two of the three square matrix products.
"""

from typing import NamedTuple

import numpy as np

from replication.jit import jit
from replication.models.regimes.state import Regimes


class Gaussians:
    """The regimes in terms of pulls.

    Attributes:
        precision: (D, D) the shared one, ``W'W``.
        mean_pulls: (regimes, D) the pull of each mean.
        loadings: (regimes, rank, D) that of each direction.
        shrunk: (regimes, rank) the share of an offset along a direction that it explains.
    """

    def __init__(self, model: Regimes) -> None:
        self.model, W = model, model.whitening
        self.precision, self.mean_pulls = W.T @ W, model.means @ W
        self.loadings = (model.directions.reshape(-1, len(W)) @ W).reshape(model.directions.shape)
        self.shrunk = model.excess / (1 + model.excess)


class Placed(NamedTuple):
    """Where n windows lie."""

    pulls: np.ndarray  #: (n, D)
    distances: np.ndarray  #: (n, regimes) squared Mahalanobis distances
    scores: np.ndarray  #: (n, regimes, rank) what each regime's directions explain


class Marginal:
    """The regimes with the ``missing`` coordinates integrated out exactly.

    A missing coordinate may take any value, so the whitened direction along which it moves a
    window is projected away. Woodbury's identity does the rest, in ``rank`` dimensions.
    """

    def __init__(self, whole: Gaussians, missing: np.ndarray) -> None:
        m, (count, rank, size) = whole.model, whole.loadings.shape
        self.whole, self.gaps = whole, np.flatnonzero(missing)
        self.size = size - len(self.gaps)
        blind, triangle = np.linalg.qr(m.whitening[:, missing])
        #: (gaps, D) taking ``x @ steps.T`` from the missing coordinates of x projects it.
        self.steps = np.linalg.solve(triangle, blind.T @ m.whitening)
        means = m.means - (m.means @ blind) @ blind.T
        lost = (m.directions.reshape(-1, size) @ blind).reshape(count, rank, -1)
        inner = np.eye(rank) + m.excess[:, :, None] * (np.eye(rank) - lost @ lost.mT)
        self.weights = np.linalg.solve(inner, m.excess[:, :, None] * np.eye(rank))
        self.offsets = np.einsum("grd,gd->gr", m.directions, means)
        self.lengths = np.einsum("gd,gd->g", means, means)
        #: Log-determinants, up to a term that all the Gaussians share.
        self.log_det = np.linalg.slogdet(inner)[1] + self.size * np.log(m.noise)

    def place(self, x: np.ndarray) -> Placed:
        """Place standardised, flattened windows, which hold any number where they lack one."""
        g = self.whole
        if len(self.gaps):
            x = x.copy()
            x[:, self.gaps] -= x @ self.steps.T
        along = (x @ g.loadings.reshape(-1, x.shape[1]).T).reshape(len(x), *g.shrunk.shape)
        if len(self.gaps):
            along -= self.offsets
            scores = np.ascontiguousarray((along.swapaxes(0, 1) @ self.weights.mT).swapaxes(0, 1))
            explained = np.einsum("ngr,ngr->ng", along, scores, order="C")
        else:
            scores, explained = along, _shrink(along, self.offsets, g.shrunk)
        pulls = x @ g.precision
        terms = x @ g.mean_pulls.T, self.lengths, explained, g.model.noise
        return Placed(pulls, _distances(x, pulls, *terms), scores)

    def unexplained(self, placed: Placed, regimes: np.ndarray) -> np.ndarray:
        """Return the pull of what each window's regime explains neither by mean nor direction."""
        g = self.whole
        return self.project(_rest(placed.pulls, placed.scores, regimes, g.mean_pulls, g.loadings))

    def project(self, pulls: np.ndarray) -> np.ndarray:
        """Remove from pulls whatever the missing coordinates could explain."""
        return pulls - pulls[..., self.gaps] @ self.steps if len(self.gaps) else pulls


@jit(nogil=True, fastmath=True)
def _shrink(along: np.ndarray, offsets: np.ndarray, shrunk: np.ndarray) -> np.ndarray:
    """Turn positions into scores, in place, and return the squared distances that they explain.

    With nothing missing the weights are diagonal, and this is one pass where NumPy takes three.
    """
    rows, count, rank = along.shape
    flat, centre, share = along.reshape(rows, -1), offsets.reshape(-1), shrunk.reshape(-1)
    explained, terms = np.empty((rows, count)), np.empty(count * rank)
    for t in range(rows):
        for j in range(count * rank):
            offset = flat[t, j] - centre[j]
            flat[t, j] = share[j] * offset
            terms[j] = share[j] * offset * offset
        for k in range(count):
            total = 0.0
            for term in terms[k * rank : (k + 1) * rank]:
                total += term
            explained[t, k] = total
    return explained


@jit(nogil=True, fastmath=True)
def _distances(
    x: np.ndarray,
    pulls: np.ndarray,
    crossed: np.ndarray,
    lengths: np.ndarray,
    explained: np.ndarray,
    noise: np.ndarray,
) -> np.ndarray:
    distances = np.empty(crossed.shape)
    for t in range(len(x)):
        length = 0.0
        for j in range(x.shape[1]):
            length += x[t, j] * pulls[t, j]
        for k in range(len(noise)):
            plain = length - 2 * crossed[t, k] + lengths[k]
            distances[t, k] = max(plain - explained[t, k], 0.0) / noise[k]
    return distances


@jit(nogil=True, fastmath=True)
def _rest(
    pulls: np.ndarray,
    scores: np.ndarray,
    regimes: np.ndarray,
    mean_pulls: np.ndarray,
    loadings: np.ndarray,
) -> np.ndarray:
    rest = np.empty(pulls.shape)
    for t, k in enumerate(regimes):
        for j in range(pulls.shape[1]):
            rest[t, j] = pulls[t, j] - mean_pulls[k, j]
        for r in range(scores.shape[2]):
            score = scores[t, k, r]
            for j in range(pulls.shape[1]):
                rest[t, j] -= score * loadings[k, r, j]
    return rest
