"""Time ``replication diagnose`` against a script with a forest, on large and small tables."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import joblib
import numpy as np
import pyarrow as pa
import pyarrow.csv
from sklearn.ensemble import RandomForestClassifier

from replication import fit_table
from replication.data import examples

ROUNDS = 3
OURS = ["-m", "replication.cli", "diagnose"]
THEIRS = [
    "-c",
    """
import sys, joblib, pandas as pd
forest, table = joblib.load(sys.argv[1]), pd.read_csv(sys.argv[2])
shares = forest.predict_proba(table[forest.feature_names_in_])
said = {"diagnosis": forest.classes_[shares.argmax(axis=1)], "probability": shares.max(axis=1)}
table[["time", "run", "condition"]].assign(**said).to_csv(sys.argv[4], index=False)
""",
]


def cost(*words):
    """Run Python. Return its seconds, its CPU seconds and its peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def shown(figures):
    return "{:.2f} s, {:.2f} CPU s, {:.2f} GB".format(*figures)


def write(path, new, rows, unbroken):
    """Write the TE test runs again and again: as runs of 960 samples, or as one record."""
    with path.open("wb") as file:
        for start in range(0, rows, len(new)):
            samples = start + np.arange(len(frame := new[: rows - start]))
            times = np.datetime64("2020-01-01T00:00:00") + (3 * samples).astype("timedelta64[m]")
            frame = frame.assign(time=times, run=1 if unbroken else 1 + samples // 960)
            options = pyarrow.csv.WriteOptions(include_header=start == 0)
            pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), file, options)


def prepare(folder):
    """Fit both models to the 22 TE conditions, and write the tables."""
    train, new = examples.tennessee_eastman(range(22)).values()
    model = fit_table(train, "condition")
    model.save(folder / "te.model")
    forest = RandomForestClassifier(100, n_jobs=-1, random_state=0)
    joblib.dump(forest.fit(train[model.layout.tags], train.condition), folder / "forest.joblib")
    write(folder / "small.csv", new, 100, False)
    write(folder / "runs.csv", new, 1_000_000, False)
    write(folder / "record.csv", new, 1_000_000, True)


def compare(folder, what, table):
    """Print the best run of each side. They take turns, so that both meet the same load."""
    sides = (OURS, "te.model", "a.csv"), (THEIRS, "forest.joblib", "b.csv")
    rounds = [
        [
            cost(*side, folder / model, folder / table, "-o", folder / out)
            for side, model, out in sides
        ]
        for _ in range(ROUNDS)
    ]
    ours, theirs = map(min, zip(*rounds, strict=True))
    print(f"diagnose, {what}: {shown(ours)}; the forest script: {shown(theirs)}")
    print(f"  {theirs[0] / ours[0]:.2f} times as fast (target: 1, in 2 GB)", flush=True)


def main(folder):
    cost(__file__, folder)  # in a process of its own: a child's peak memory starts at its parent's
    compare(folder, "100 rows x 52 tags, 22 classes", "small.csv")
    compare(folder, "1,000,000 rows in runs of 960", "runs.csv")
    compare(folder, "1,000,000 rows in one run", "record.csv")
    page, log = folder / "report.html", folder / "log.csv"
    files = folder / "te.model", folder / "runs.csv", "-o", folder / "a.csv"
    figures = cost(*OURS, *files, "--report", page, "--episodes", log)
    size = page.stat().st_size / 1e6
    print(f"with an event log and a report of {size:.1f} MB (target: 10): {shown(figures)}")


if __name__ == "__main__":
    if sys.argv[1:]:
        prepare(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch))
