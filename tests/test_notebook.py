"""What chapters display, and how the book sets it."""

import base64
import importlib
import inspect
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from replication import claims, notebook
from replication.claims.intervals import summarise

BOOK = Path(__file__).parents[1] / "book"
as_html = MarkdownIt().enable("table").render


@pytest.fixture
def shown(monkeypatch):
    outputs = []

    def display(data, metadata, raw):
        outputs.append(new_output("display_data", data, metadata=metadata))

    monkeypatch.setattr(notebook, "display", display)
    return outputs


@pytest.fixture
def rendering(monkeypatch):
    monkeypatch.syspath_prepend(BOOK)
    return importlib.import_module("rendering")


def test_a_users_text_stays_text():
    html = as_html(notebook.literal("<b>*a*</b> [x](y) `z`\n# &amp;"))
    assert html == "<p>&lt;b&gt;*a*&lt;/b&gt; [x](y) `z` # &amp;amp;</p>\n"


def test_a_papers_table_stands_beside_ours(shown):
    ours = pd.DataFrame({"a|b": [0.5, 0.25], "new": [1.0, 0.0]}, pd.Index([2, 3], name="Horizon"))
    notebook.table(notebook.beside(ours, pd.DataFrame({"a|b": [0.7, 0.8]}, [3, 2])), "Caption")
    tokens = MarkdownIt().enable("table").parse(shown[0].data["text/markdown"])
    assert [token.content for token in tokens if token.type == "inline"] == [
        *("Caption", "Horizon", "a|b", "new"),
        *("2", "**50.0** (80.0)", "**100.0**", "3", "**25.0** (70.0)", "**0.0**"),
    ]


def test_a_mean_with_no_interval_stands_alone():
    summary = pd.DataFrame({"mean": [0.5, 0.25], "high": [0.52, np.nan]})
    assert list(notebook.with_interval(summary)) == ["50.0 ± 2.0", "25.0"]


def test_a_map_keeps_its_shape_when_packed(shown):
    xyz = np.random.default_rng(0).normal(5, [1, 2, 3], (20, 3))
    points = pd.DataFrame(xyz, columns=list("xyz")).assign(label=np.repeat([1, 4], 10))
    notebook.figure(Figure((1, 1)), "Caption", alt="Alt", explore={"Map": points})
    (packed,) = json.loads(shown[0].metadata.maps)["maps"]
    data = b"".join(base64.b64decode(own["points"]) for own in packed["classes"])
    steps = np.diff(np.frombuffer(data, "<i2").reshape(-1, 3).astype(float), axis=0)
    expected = np.diff(xyz, axis=0)
    assert steps / steps.std() == pytest.approx(expected / expected.std(), abs=1e-3)


def test_the_book_sets_outputs_as_text_in_order_and_hides_the_calls(shown, rendering):
    notebook.prose("Said")
    shown.append(new_output("stream", text="printed"))
    notebook.figure(Figure((1, 1)), "The\n    caption", alt="A [b]")
    notebook.listing(summarise)
    source = (
        'x = 1\nnotebook.prose("Said")\nnotebook.figure(\n    draw(x),\n    "c",\n    alt="a",\n)'
    )
    cells = rendering.cells.page_cells(new_code_cell(source, outputs=shown))
    code, prose, printed, figure, listing = cells
    assert (code.source, prose.source) == ("x = 1\ndraw(x)", "Said")
    assert printed.outputs[0].text == "printed"
    assert figure.metadata.mystnb == {
        "figure": {"caption": "The caption"},
        "image": {"alt": "A [b]"},
    }
    assert inspect.getsource(summarise) in listing.source
    assert inspect.getsource(summarise) in shown[-1].data["text/markdown"]


def test_a_section_links_to_the_source_of_its_calls(rendering):
    cells = [
        new_code_cell("from replication.claims import intervals as i"),
        new_markdown_cell("## One"),
        new_code_cell("print(i.summarise(x).round())"),
        new_markdown_cell("The end of one.\n\n## Two"),
    ]
    page = "\n".join(cell.source for cell in rendering.sources.with_calls_listed(cells))
    link = '<a href="../source/replication/claims/intervals.html#summarise">`i.summarise`</a>'
    one, two = rendering.sources.with_page_links(page).split("The end of one.")[1].split("## Two")
    assert link in one and "Source" not in two


def test_the_paper_map_leads_to_every_claims_chapter(rendering):
    search = rendering.search
    assert list(search.items("Table 1, Figures 2-3, 7, eq. 4")) == [
        *("Table 1", "Figure 2", "Figure 3", "Figure 7")
    ]
    rows = search.ROW.finditer((BOOK / "paper-map.md").read_text("utf-8"))
    mapped = {(item, row["page"]) for row in rows for item in search.items(row["items"])}
    assert not search.measured() - mapped
    assert all(list(search.items(claim.source)) for claim in claims.ledger().values())


def test_a_warning_goes_to_the_terminal_and_not_into_the_notebook(rendering, capsys):
    outputs = [new_output("stream", name=name, text=name) for name in ("stdout", "stderr")]
    assert importlib.import_module("execute").kept(outputs) == outputs[:1]
    assert capsys.readouterr().err == "stderr"


def test_the_longest_chapters_start_first_and_the_summaries_wait_for_all(rendering):
    execute = importlib.import_module("execute")
    first, last = ([path.stem for path in paths] for paths in execute.rounds(execute.chapters()))
    assert tuple(first[: len(execute.LONGEST)]) == execute.LONGEST
    assert sorted(last) == ["ledger", "scorecard"]
    assert sorted(first + last) == sorted(
        p.stem for p in (BOOK.parent / "notebooks").glob("*.ipynb")
    )
