import numpy as np
import pytest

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
    assert 'src="data:image/png;base64,' in html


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
