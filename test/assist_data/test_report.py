import hashlib
from xml.etree import ElementTree

import numpy as np
import pytest

from assist_common.errors import InputError
from assist_data.report.figures import line_style, plain
from assist_data.report.page import Page, show

HOSTILE = '_<script>alert(1)</script> $\\nope{$ "{{ 7*7 }}" 火星'


def test_text_stays_text_in_every_block_and_plot():
    page = Page(HOSTILE, HOSTILE, simulated=[HOSTILE])
    for add in (page.heading, page.text, page.notice):
        add(HOSTILE)
    page.bullets([HOSTILE])
    page.facts({HOSTILE: HOSTILE})
    page.table([HOSTILE], [[HOSTILE]], HOSTILE, folded=True)
    with page.figure(HOSTILE) as (axes,):
        axes.plot([0, 1], label=plain(HOSTILE, 80), **line_style(0))
        assert len(axes.legend().get_texts()) == 1
    html = page.html()
    assert "<script" not in html
    assert "{{ 7*7 }}" in html
    assert 'src="data:image/svg+xml;base64,' in html


def test_figures_and_tables_stand_beside_the_page_which_says_how_it_was_made(tmp_path):
    (source := tmp_path / "in.csv").write_text("data")
    page = Page("a", seed=17, inputs=[source], method="By counting.")
    page.table(["name", "value"], [["=cmd", 1 / 3], ["b", None]])
    with page.figure("dense") as (axes,):
        axes.plot(*np.random.default_rng(0).random((2, 20_000)), ".")
        axes.set_title(plain("<火星> मंगल"))
    page.write(tmp_path / "r.html")
    assert (tmp_path / "r_files/table_1.csv").read_text() == f"name,value\n'=cmd,{1 / 3}\nb,\n"
    figure = tmp_path / "r_files/figure_1.svg"
    assert "<火星> मंगल" in ElementTree.parse(figure).getroot().itertext()
    assert figure.stat().st_size < 500_000
    html = (tmp_path / "r.html").read_text()
    for fact in ("assist 0.", "Seed: 17", hashlib.sha256(b"data").hexdigest(), "By counting."):
        assert fact in html
    with pytest.raises(InputError, match="exists"):
        Page("b").write(tmp_path / "r.html")
    Page("b").write(tmp_path / "r.html", replace=True)
    assert not figure.exists()


def test_only_simulated_people_get_the_notice():
    assert "Simulated people" in Page("a", simulated=True).html()
    assert "sim_a, sim_b" in Page("a", simulated=["sim_a", "sim_b"]).html()
    assert "Simulated people" not in Page("a", simulated=[]).html()


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.012345, "0.0123"), (12345.6, "12346"), (np.int64(7), "7"), (np.nan, "\N{EN DASH}")],
)
def test_numbers(value, shown):
    assert show(value) == shown
