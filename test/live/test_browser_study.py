"""A whole sitting in Chromium and Gazebo, with one trial of each task."""

import re

import pytest

from assist_common import topics
from assist_study.protocol import folder
from support.browser import LAPTOP, Keys, chromium, is_healthy, look, new_page, spare_port
from support.pilot import Pilot

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
STUDY = """
seed: 19
trials: 3
difficulties: [1]
block_size: 1
levels: [0.2]
baseline_s: 1
gap_s: 1
break_every_blocks: 0
help: {offer_timeout_s: 300, recovery_limit_s: 300}
"""


def test_a_participant_sits_a_study_from_its_link_and_recovers_each_task(ros):
    (ros.folder / "study.yaml").write_text(STUDY)
    home, port, errors = ros.folder / "study" / "s001", spare_port(), []
    with chromium() as browser:
        study = ros.assist("study", "study.yaml", "--out", home.parent, "--web", port)
        found = ros.wait_until(lambda: re.search(r"(http://\S+).*domain (\d+)", study.output, re.S))
        link, ros.domain = found[1], int(found[2])
        ros.wait_until(lambda: is_healthy(port), "the server")
        page = new_page(browser.new_context(**LAPTOP), errors)
        page.goto(link)
        pilot = Pilot(ros.node, ros.wait_until, Keys(page), "s001")
        pilot.look = lambda moment: moment.endswith("_work") and look(page, moment)
        briefings = ros.listen(topics.BRIEFING.of("s001"))
        expect(page.get_by_role("button", name="Continue")).to_be_visible()
        look(page, "instructions")
        assert page.get_by_role("link").count() == 0
        pilot.tap_until(
            "Return", lambda: briefings and briefings[-1].phase != "instructions", "the start"
        )
        outcomes = [pilot.recover() for _ in range(3)]
        pilot.tap_until("Return", lambda: study.process.poll() is not None, "the end")
        expect(page.locator("h1")).to_have_text("The sitting is over")
    assert (study.process.returncode, errors) == (0, []), study.output
    assert {outcome.task_type: outcome.ending for outcome in outcomes} == dict.fromkeys(
        ("navigation", "grasping", "sample_handling"), "recovered"
    )
    assert len(folder.progress_in(folder.sittings(home)).finished) == 3
