"""What raw windows (samples, horizon, tags) show before any regime sees them."""

import numpy as np

from replication.jit import jit

_LIMIT = 1e4  # spreads from the centre beyond which readings count alike


@jit(nogil=True)
def standardise(raw: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Return readings in units of their spread."""
    x = np.empty(raw.shape)
    for t in range(len(raw)):
        for lag in range(raw.shape[1]):
            for j in range(raw.shape[2]):
                value = (raw[t, lag, j] - centre[j]) * scale[j]
                x[t, lag, j] = _LIMIT if value > _LIMIT else -_LIMIT if value < -_LIMIT else value
    return x


@jit(nogil=True)
def stuck_tags(raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mark the tags that keep one value through a window, and those for which one can tell."""
    samples, horizon, tags = raw.shape
    stuck, seen = np.full((samples, tags), horizon > 1), np.full((samples, tags), horizon > 1)
    for t in range(samples):
        for lag in range(horizon):
            for j in range(tags):
                stuck[t, j] &= raw[t, lag, j] == raw[t, 0, j]
                seen[t, j] &= raw[t, lag, j] == raw[t, lag, j]
    return stuck, seen


def stalls(stuck: np.ndarray, lively: np.ndarray) -> np.ndarray:
    """Mark the windows in which a third of the tags that usually move stand still."""
    return (stuck & lively).sum(axis=1) >= max(3, lively.sum() / 3)
