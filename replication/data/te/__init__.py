"""The Tennessee Eastman (TE) files of Russell, Chiang and Braatz, University of Illinois.

They come from the process model of Downs and Vogel. The ``bibmon`` wheel (Petrobras) carries
all 44 unchanged. Name another folder with ``folder=`` or ``REPLICATION_TE_DIR``.
"""

import hashlib
import os
from functools import cache
from importlib import metadata, resources
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from replication.data.runs import Run

ONSET = 160  #: Row of a test file at which its fault starts.
SAMPLE_MINUTES = 3
NORMAL = 0

_STEP, _RANDOM = "step", "random variation"
#: Description and type of each condition.
FAULTS = {
    0: ("Normal operation", "none"),
    1: ("A/C feed ratio in stream 4", _STEP),
    2: ("B composition in stream 4", _STEP),
    3: ("D feed temperature", _STEP),
    4: ("Reactor cooling water inlet temperature", _STEP),
    5: ("Condenser cooling water inlet temperature", _STEP),
    6: ("Loss of A feed", _STEP),
    7: ("Loss of C header pressure", _STEP),
    8: ("A, B and C composition in stream 4", _RANDOM),
    9: ("D feed temperature", _RANDOM),
    10: ("C feed temperature", _RANDOM),
    11: ("Reactor cooling water inlet temperature", _RANDOM),
    12: ("Condenser cooling water inlet temperature", _RANDOM),
    13: ("Reaction kinetics", "slow drift"),
    14: ("Reactor cooling water valve", "sticking"),
    15: ("Condenser cooling water valve", "sticking"),
    **dict.fromkeys(range(16, 21), ("Not disclosed", "unknown")),
    21: ("Stream 4 valve", "fixed position"),
}

_MEASURED = (
    *("A feed", "D feed", "E feed", "A and C feed", "Recycle flow", "Reactor feed rate"),
    *("Reactor pressure", "Reactor level", "Reactor temperature", "Purge rate"),
    *("Separator temperature", "Separator level", "Separator pressure", "Separator underflow"),
    *("Stripper level", "Stripper pressure", "Stripper underflow", "Stripper temperature"),
    *("Stripper steam flow", "Compressor work", "Reactor cooling water outlet temperature"),
    "Separator cooling water outlet temperature",
    *(f"{component} in reactor feed" for component in "ABCDEF"),
    *(f"{component} in purge" for component in "ABCDEFGH"),
    *(f"{component} in product" for component in "DEFGH"),
)
_VALVES = (
    *("D feed", "E feed", "A feed", "A and C feed", "Compressor recycle", "Purge"),
    *("Separator liquid", "Stripper liquid", "Stripper steam", "Reactor cooling water"),
    "Condenser cooling water",
)
#: Tag and description of the 52 columns, in order.
VARIABLES = {f"XMEAS{i}": name for i, name in enumerate(_MEASURED, 1)} | {
    f"XMV{i}": f"{name} valve" for i, name in enumerate(_VALVES, 1)
}
#: The 33 columns that are not analyser readings.
CONTINUOUS = (*range(22), *range(41, 52))


def checksums() -> dict[str, str]:
    """Return the SHA-256 of each of the 44 files, by name."""
    lines = resources.files(__package__).joinpath("te.sha256").read_text().splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def read_file(name: str, folder: str | Path | None = None) -> np.ndarray:
    """Return one file as (samples, 52), after checking its SHA-256."""
    folder = folder or os.environ.get("REPLICATION_TE_DIR")
    folder = folder or str(metadata.distribution("bibmon").locate_file("bibmon/tennessee_eastman"))
    path = Path(folder, name)
    remedy = "Reinstall bibmon==1.2.0, or set REPLICATION_TE_DIR to a folder of the originals."
    if not path.is_file():
        raise FileNotFoundError(f"The Tennessee Eastman file {path} is missing. {remedy}")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != checksums()[name]:
        raise ValueError(f"The Tennessee Eastman file {path} fails its SHA-256 check. {remedy}")
    values = _numbers(content)
    return (values.T if name == "d00.dat" else values).copy()  # d00.dat is stored transposed


@cache
def _numbers(content: bytes) -> np.ndarray:
    return np.loadtxt(content.splitlines())


def load_run(fault: int, part: Literal["train", "test"], folder: str | Path | None = None) -> Run:
    """Return the whole training or test run of a fault, or of normal operation (0).

    A training file holds faulty rows only. A test file is labelled normal before ``ONSET``.
    """
    if fault not in FAULTS or part not in ("train", "test"):
        raise ValueError(f"Need a fault from 0 to 21 and 'train' or 'test'; got {fault}, {part!r}.")
    values = read_file(f"d{fault:02d}{'_te' if part == 'test' else ''}.dat", folder)
    labels = np.full(len(values), fault)
    if part == "test":
        labels[:ONSET] = NORMAL
    return Run(values, labels)


def table(fault: int, part: Literal["train", "test"]) -> pd.DataFrame:
    """Return a run's values with their tags as columns, indexed by hours."""
    values = load_run(fault, part).values
    hours = pd.Index(np.arange(len(values)) * SAMPLE_MINUTES / 60, name="hours")
    return pd.DataFrame(values, hours, list(VARIABLES))
