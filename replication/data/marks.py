"""Stretches of a series, given as marks on their first items."""

import numpy as np


def changes(series: np.ndarray) -> np.ndarray:
    """Mark the first item, and each that differs from the one before it."""
    return np.r_[True, series[1:] != series[:-1]]


def ages(starts: np.ndarray) -> np.ndarray:
    """Count, for each item, those before it since the last marked one."""
    places = np.arange(len(starts))
    return places - np.maximum.accumulate(places * starts)


def stretches(starts: np.ndarray) -> list[slice]:
    """Return the slices that begin at the first item and at each marked one."""
    edges = [0, *(np.flatnonzero(starts[1:]) + 1).tolist(), len(starts)]
    return list(map(slice, edges[:-1], edges[1:]))
