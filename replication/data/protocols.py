"""The book's train/test protocols on the Tennessee Eastman process, as values."""

from collections.abc import Callable
from dataclasses import dataclass

from replication.data import te
from replication.data.runs import Run, Split
from replication.data.te import sets

Simulate = Callable[..., tuple[Run, ...]]
TRAINING_ROWS = 480  #: Rows a condition. The normal file has 500; we use its first 480.


@dataclass(frozen=True)
class Protocol:
    """Train on the training files of ``conditions``, and score their test files.

    Attributes:
        title: The protocol in a few words.
        conditions: The faults, with 0 for normal operation.
        whole_runs: Whether test runs start at their first row, and not at the fault's onset.
        simulated: Training and test runs of each condition to simulate, in place of the files.
    """

    title: str
    conditions: tuple[int, ...]
    whole_runs: bool = False
    simulated: tuple[int, int] | None = None

    def load(self, simulate: Simulate = sets.runs) -> Split:
        """Return the training runs and the test runs. ``simulate`` gives any simulated ones."""
        if self.simulated:
            test = simulate("test", self.conditions, self.simulated[1], whole=self.whole_runs)
        else:
            start = 0 if self.whole_runs else te.ONSET
            test = tuple(te.load_run(fault, "test")[start:] for fault in self.conditions)
        return Split(self._training(simulate), test)

    def validation(self, runs: int, simulate: Simulate = sets.runs) -> Split:
        """Return the same training runs, and ``runs`` validation runs of each condition."""
        scored = simulate("validation", self.conditions, runs, whole=self.whole_runs)
        return Split(self._training(simulate), scored)

    def _training(self, simulate: Simulate) -> tuple[Run, ...]:
        if self.simulated:
            return simulate("train", self.conditions, self.simulated[0], whole=self.whole_runs)
        return tuple(te.load_run(fault, "train")[:TRAINING_ROWS] for fault in self.conditions)


_EIGHTEEN = tuple(fault for fault in range(1, 22) if fault not in (3, 9, 15))

PROTOCOLS = {
    "18-faults": Protocol("18 faults", _EIGHTEEN),
    "21-faults": Protocol("All 21 faults", tuple(range(1, 22))),
    "9-conditions": Protocol("Normal and 8 faults", (0, 1, 2, 6, 8, 12, 13, 14, 18)),
    "22-conditions": Protocol("Normal and 21 faults", tuple(range(22))),
    "chen-1": Protocol("Faults 1, 2, 6, 7, 8", (1, 2, 6, 7, 8)),
    "chen-2": Protocol("Faults 4, 5, 10, 11, 12", (4, 5, 10, 11, 12)),
    "monitoring": Protocol("Normal and 18 faults, whole runs", (0, *_EIGHTEEN), whole_runs=True),
    "many-runs": Protocol(
        "Normal and 20 faults, many runs", tuple(range(21)), whole_runs=True, simulated=(16, 20)
    ),
}
