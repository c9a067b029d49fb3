"""Sets of simulated Tennessee Eastman runs, from seeds that are stated once and for all.

The original generator is weak: different seeds can give the same run, or its mirror image. These
seeds are distinct points of the generator's longest cycle, spread along it by the golden ratio. So
no two runs are twins, within a part or across parts, and any first n lie far apart.
"""

from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np

from replication.data import te
from replication.data.runs import Run

Part = Literal["train", "validation", "test"]
PARTS = get_args(Part)
#: Length and onset in hours. They are those of the official training and test files.
TIMES = {"train": (25, 1), "validation": (48, 8), "test": (48, 8)}
MAX_RUNS = 2000  #: Of a fault in a part. More would start within a second's draws of another.

_MULTIPLIER, _MODULUS = 9228907, 2**32
_CYCLE = 2**27  # draws, from the state 8
_STRIDE = int(_CYCLE * (5**0.5 - 1) / 2) | 1  # odd, so that it comes to each state once

#: Training and test seed of each official file, as ``simulate_te`` takes them. Most are those that
#: Russell, Chiang and Braatz noted. The test seeds of faults 4, 6, 19 and 21 are noted under other
#: files' names. Those of d00_te, d15_te, d18 and d21 were recovered from the files' noise.
OFFICIAL_SEEDS = {
    0: (4243534565, 2504443744),
    1: (7854912354, 2994833239),
    2: (3456432354, 2891123453),
    3: (1731738903, 3420494299),
    4: (4346024432, 5658678765),
    5: (5784921734, 5658678765),
    6: (6678322168, 6678322168),
    7: (7984782901, 7327843434),
    8: (8934302332, 8943242344),
    9: (9873223412, 9343430004),
    10: (1089278833, 1039839281),
    11: (1940284333, 1134345551),
    12: (2589274931, 2232323236),
    13: (3485834345, 3454354353),
    14: (4593493842, 4545445883),
    15: (5683213434, 3394797456),
    16: (6788343442, 6284545932),
    17: (1723234455, 4342232344),
    18: (2904263216, 5635346588),
    19: (9445382439, 9445382439),
    20: (9902234324, 8322308324),
    21: (3215464564, 7654534567),
}


def seed(part: Part, fault: int, number: int) -> int:
    """Return the seed of a fault's run ``number``, counted from 0, in one of the three parts."""
    if part not in PARTS or fault not in te.FAULTS or number not in range(MAX_RUNS):
        raise ValueError(
            f"Need a part in {PARTS}, a fault from 0 to 21 and a run number below {MAX_RUNS}; "
            f"got {part!r}, {fault!r} and {number!r}."
        )
    index = 1 + int(fault) + len(te.FAULTS) * (PARTS.index(part) + len(PARTS) * int(number))
    return 8 * pow(_MULTIPLIER, index * _STRIDE % _CYCLE, _MODULUS) % _MODULUS


def samples(hours: float) -> int:
    """Return the number of samples in so many hours."""
    return round(hours * 60 / te.SAMPLE_MINUTES)


def simulate(
    faults: Iterable[int], seeds: Iterable[int], hours: float, onset: float, *, whole: bool = True
) -> tuple[Run, ...]:
    """Return ``simulate_te``'s runs, labelled normal before the onset, or else starting at it."""
    from replication.data.te.simulator import simulate_te  # numba is slow to import

    faults = list(faults)
    values, quiet = simulate_te(faults, seeds, hours, onset), samples(onset)
    labels = np.outer(faults, np.arange(values.shape[1]) >= quiet)
    return tuple(Run(*pair)[0 if whole else quiet :] for pair in zip(values, labels, strict=True))


def runs(
    part: Part, faults: Iterable[int], count: int = 1, *, first: int = 0, whole: bool = True
) -> tuple[Run, ...]:
    """Simulate ``count`` runs of each fault.

    Args:
        part: 'train' for runs of 25 h with the onset at 1 h; 'validation' or 'test' for runs of
            48 h with the onset at 8 h.
        faults: Faults from 1 to 21, or 0 for normal operation.
        count: Runs of each fault.
        first: The number of the first run. A run depends on its part, fault and number alone.
        whole: Whether to keep the rows before the onset, which are labelled normal. Without them
            a run has 480 or 800 rows, in normal operation too.

    Returns:
        The first run of every fault, then the second of every fault, and so on.
    """
    faults = list(faults)
    seeds = [seed(part, fault, n) for n in range(first, first + count) for fault in faults]
    if not seeds:
        raise ValueError(f"Need a fault and a count of at least 1; got {faults} and {count}.")
    return simulate(faults * count, seeds, *TIMES[part], whole=whole)
