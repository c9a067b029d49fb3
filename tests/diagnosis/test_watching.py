"""``replication watch``: the batch's lines, whatever arrives and wherever it is stopped."""

import io
import subprocess
import sys

import pandas as pd
import pytest
from plant_tables import plant

from replication.diagnosis import watching

NEW = plant(seed=1)[25:100]
HEADER, *LINES = NEW.to_csv(index=False).splitlines()


def watched(model, chunks, sink=None, state=None):
    sink, notes = sink or io.BytesIO(), []
    watching.watch(model.monitor(state=state), map(list, chunks), sink, notes.append)
    return sink.getvalue().decode().splitlines(), notes


@pytest.fixture(scope="module")
def batch(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    NEW.to_csv(folder / "new.csv", index=False)
    model.examine(folder / "new.csv").to_csv(folder / "out.csv")
    return (folder / "out.csv").read_text("utf-8-sig").splitlines()


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_any_chunks_give_the_lines_of_diagnose(model, batch, size):
    lines = [HEADER, *LINES]
    assert watched(model, [lines[n : n + size] for n in range(0, len(lines), size)]) == (batch, [])


def test_a_title_and_units_that_come_with_the_header_are_skipped(model, batch):
    lines = ["Unit 3; export", "Interval,3", HEADER, ",,,m3/h,bar,°C,K", *LINES]
    assert watched(model, [lines]) == (batch, [])


def test_bad_rows_are_reported_and_change_nothing(model, batch):
    bad = [LINES[9], LINES[7], LINES[10][:25], "x" * (watching.CHUNK + 1), "soon" + LINES[10][19:]]
    out, notes = watched(model, [[HEADER, *LINES[:10], *bad, HEADER, *LINES[10:]]])
    assert [note.split(":")[0] for note in notes] == [f"row {n}" for n in range(11, 16)]
    got, expected = (pd.read_csv(io.StringIO("\n".join(lines))) for lines in (out, batch))
    assert got.diagnosis[10:15].isna().tolist() == [False, False, True, True, True]
    good = got.drop(range(10, 15)).reset_index(drop=True)
    pd.testing.assert_frame_equal(good.iloc[:, 1:], expected.iloc[:, 1:], check_dtype=False)


@pytest.mark.parametrize("chunks", [[], [["a,b"]], [[HEADER, "1,2"]]])
def test_input_with_nothing_to_answer_is_an_error(model, chunks):
    with pytest.raises(ValueError, match="empty|lacks|No line"):
        watched(model, chunks)


@pytest.mark.parametrize("received", [0, 4, 10])
def test_answers_that_were_saved_but_not_sent_are_sent_again(model, batch, received, tmp_path):
    watched(model, [[HEADER, *LINES[:10]], LINES[10:20]], state=tmp_path / "s")
    rest = LINES[10 + received :]
    out, notes = watched(model, [[HEADER], rest[:3], rest[3:]], state=tmp_path / "s")
    assert (out, notes) == ([batch[0], *batch[11 + received :]], [])


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_lines_are_whole_wherever_the_bytes_are_cut(encoding, end, monkeypatch):
    lines = ["Δp,x", "1,2", "3,é"]
    monkeypatch.setattr(watching, "CHUNK", 5)
    chunks = watching.waiting_lines(io.BytesIO(end.join(lines).encode(encoding)), "utf-8")
    assert sum(chunks, []) == lines


def test_the_command_answers_at_once_and_survives_a_kill(model, batch, tmp_path):
    model.save(tmp_path / "m")
    command = [sys.executable, "-m", "replication.cli", "watch", tmp_path / "m"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*command, "--state", tmp_path / "s"], **pipes) as process:
        print(HEADER, LINES[0], sep="\n", file=process.stdin, flush=True)
        out = [process.stdout.readline().strip() for _ in range(2)]
        for line in LINES[1:5]:
            print(line, file=process.stdin, flush=True)
            out.append(process.stdout.readline().strip())
        process.kill()
    assert out + watched(model, [[HEADER, *LINES[5:]]], state=tmp_path / "s")[0][1:] == batch


def test_the_header_is_answered_before_any_row(model, batch):
    assert watched(model, [[HEADER]]) == (batch[:1], [])
