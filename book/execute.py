"""Execute chapters with papermill, from their scripts, into notebooks with stable contents."""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import joblib
import jupytext
import nbformat
import papermill
import yaml
from rendering.cells import without_words

ROOT = Path(__file__).resolve().parents[1]
HIDING = {"hide-input", "remove-input", "hide-cell", "remove-cell"}
#: The longest chapters start first, so that none of them runs alone at the end.
LONGEST = ("gru-grid", "leaderboard", "how-many-runs", "te-comparison", "diagnoser", "why")
SUMMARIES = ("ledger", "scorecard")  #: They wait for the results of all the others.


def chapters() -> list[Path]:
    """Return the scripts in the book's order."""
    toc = yaml.safe_load((ROOT / "book" / "_toc.yml").read_text())
    pages = [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]
    return [ROOT / f"{page}.py" for page in pages if page.startswith("notebooks/")]


def rounds(scripts: list[Path]) -> list[list[Path]]:
    """Return the scripts in the order to start them. A round waits for the one before it."""
    ordered = sorted(scripts, key=lambda script: [*LONGEST, script.stem].index(script.stem))
    return [[s for s in ordered if (s.stem in SUMMARIES) == last] for last in (False, True)]


def kept(outputs: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """Send warnings to the terminal: they depend on the machine's load, and name its paths."""
    sys.stderr.writelines(output.text for output in outputs if output.get("name") == "stderr")
    return [output for output in outputs if output.get("name") != "stderr"]


def execute(script: Path, parameters: dict[str, int]) -> None:
    """Run one script and write the notebook beside it, without timestamps or random ids."""
    start, source = time.perf_counter(), jupytext.read(script)
    with tempfile.TemporaryDirectory() as scratch:
        nbformat.write(source, path := Path(scratch, "chapter.ipynb"))
        known = papermill.inspect_notebook(str(path))
        done = papermill.execute_notebook(
            str(path),
            None,
            {name: value for name, value in parameters.items() if name in known},
            cwd=script.parent,
            progress_bar=False,
            # The runner's progress goes to the terminal, and stays out of the saved outputs.
            extra_arguments=["--IPKernelApp.capture_fd_output=False", "--log-level=CRITICAL"],
        )
    ran = [cell for cell in done.cells if "injected-parameters" not in cell.metadata.tags]
    for number, (cell, result) in enumerate(zip(source.cells, ran, strict=True)):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = kept(result.outputs), result.execution_count
            tags = set(cell.metadata.get("tags", []))
            if "parameters" not in tags and (tags & HIDING or not without_words(cell.source)):
                cell.metadata.jupyter = {"source_hidden": True}  # folded in Jupyter too
    source.metadata = {
        "kernelspec": source.metadata.kernelspec,
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    nbformat.write(source, script.with_suffix(".ipynb"))
    print(f"{script.stem}: {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="*", type=Path, help="default: every chapter")
    parser.add_argument("--seeds", type=int, help="default: as many as each paper used")
    arguments = parser.parse_args()
    os.environ["REPLICATION_WRITE_RECORD"] = str(ROOT / "book" / "record")
    # A kernel stops its workers as it shuts down, and joblib reports tidying up after them.
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"
    scripts = [script.resolve() for script in arguments.scripts or chapters()]
    # Two chapters share the cores, since one alone leaves most of them idle between its fits.
    cores = int(os.environ.get("REPLICATION_JOBS") or joblib.cpu_count())
    lanes = max(min(2, cores, len(scripts)), 1)
    for name in ("REPLICATION_JOBS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS") * (lanes > 1):
        os.environ[name] = str(-(-cores // lanes))
    run = partial(execute, parameters={"seeds": arguments.seeds} if arguments.seeds else {})
    with ProcessPoolExecutor(lanes) as pool:
        for together in rounds(scripts):
            list(pool.map(run, together))
