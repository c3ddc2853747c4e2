"""A whole sitting in Chromium and Gazebo, with one trial of each task."""

import os
import re
import signal

import pytest

from assist_common import topics
from assist_study.export import gather
from assist_study.protocol.enrolment import open_study
from support.browser import (
    LAPTOP,
    Keys,
    choose,
    chromium,
    click_until,
    is_healthy,
    look,
    new_page,
    spare_port,
)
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
consent: We record your <b>heart</b> rate.
questionnaires: [{name: nasa_tlx, every_blocks: 3}]
help: {offer_timeout_s: 300, recovery_limit_s: 300}
"""


def go_on(page, done):
    click_until(page.get_by_role("button", name="Continue"), done)


def watch_as_experimenter(browser, link, errors):
    page = new_page(browser.new_context(**LAPTOP), errors)
    page.goto(link)
    expect(page.get_by_text("3 of 3 trials done")).to_be_visible()
    page.get_by_label("Note", exact=True).fill("The strap <i>slipped</i>")
    page.get_by_role("button", name="Add note").click()
    expect(page.get_by_text("Note: The strap <i>slipped</i>")).to_be_visible()
    page.get_by_role("button", name="Pause the study").click()
    expect(page.get_by_text("PAUSED: no further trial starts")).to_be_visible()
    look(page, "experimenter")
    page.get_by_role("button", name="Resume the study").click()
    expect(page.get_by_role("button", name="Pause the study")).to_be_visible()
    page.close()


def test_a_participant_sits_a_study_from_its_link_and_recovers_each_task(ros):
    (ros.folder / "study.yaml").write_text(STUDY)
    home, port, errors = ros.folder / "study" / "s001", spare_port(), []
    with chromium() as browser:
        study = ros.assist("study", "study.yaml", "--out", home.parent, "--web", port)
        found = ros.wait_until(
            lambda: re.search(r"domain (\d+).*?(http://\S+)", study.output, re.S)
        )
        ros.domain, link = int(found[1]), found[2]
        ros.wait_until(lambda: is_healthy(port), "the server")
        page = new_page(browser.new_context(**LAPTOP), errors)
        page.goto(link)
        pilot = Pilot(ros.node, ros.wait_until, Keys(page), "s001")
        pilot.look = lambda moment: moment.endswith("_work") and look(page, moment)
        briefings = ros.listen(topics.BRIEFING.of("s001"))
        expect(page.get_by_text("We record your <b>heart</b> rate.")).to_be_visible()
        choose(page, "I agree to take part")
        look(page, "consent")
        go_on(page, page.get_by_role("heading", name="Instructions", level=2).is_visible)
        look(page, "instructions")
        assert page.get_by_role("link").count() == 0
        pilot.tap_until(
            "Return", lambda: briefings and briefings[-1].phase != "instructions", "the start"
        )
        outcomes = [pilot.recover() for _ in range(3)]
        expect(page.get_by_text("Question 1 of 6")).to_be_visible()
        watch_as_experimenter(browser, re.findall(r"http://\S+", study.output)[1], errors)
        for number in range(1, 7):
            expect(question := page.get_by_text(f"Question {number} of 6")).to_be_visible()
            choose(page, str(10 * number))
            if number == 4:
                look(page, "questionnaire")
            go_on(page, question.is_hidden)
        pilot.tap_until("Return", lambda: study.process.poll() is not None, "the end")
        expect(page.locator("h1")).to_have_text("The sitting is over")
    assert (study.process.returncode, errors) == (0, []), study.output
    assert {outcome.task_type: outcome.ending for outcome in outcomes} == dict.fromkeys(
        ("navigation", "grasping", "sample_handling"), "recovered"
    )
    export = gather([home])
    assert [row.details["questionnaire_nasa_tlx"] for row in export.rows] == ["35"] * 3
    assert {"consent", "note", "pause", "resume"} <= {event[6] for event in export.events}
    assert any(event[6].startswith(("message_", "tank_")) for event in export.events)


def test_a_refusal_is_erased_by_the_time_that_the_page_says_so(ros):
    (ros.folder / "study.yaml").write_text(STUDY)
    home, port = ros.folder / "study" / "s001", spare_port()
    with chromium() as browser:
        study = ros.assist("study", "study.yaml", "--out", home.parent, "--web", port)
        link = ros.wait_until(lambda: re.search(r"http://\S+", study.output))[0]
        ros.wait_until(lambda: is_healthy(port), "the server")
        page = new_page(browser.new_context(**LAPTOP), [])
        page.goto(link)
        choose(page, "I do not agree")
        go_on(page, page.get_by_text("nothing is kept").is_visible)
        os.kill(study.process.pid, signal.SIGKILL)
        left = {path.suffix for path in home.rglob("*")}
        assert not left & {".db3", ".jsonl", ".sqlite", ".yaml", ".log"}
        ros.wait_for_exit(study)
    open_study(home.parent, None)
    assert [path.name for path in home.iterdir()] == ["erased"]


TWO_PARTS = """
trials: 2
task_types: [grasping]
difficulties: [1]
block_size: 1
baseline_s: 0
gap_s: 1
conditions: {delay: {none: {}, some: {operators: {link_delay_s: 0.1}}}}
questionnaires: [{name: nasa_tlx}]
help: {offer_timeout_s: 300, recovery_limit_s: 300}
"""


def test_a_subject_goes_on_to_a_second_part_and_leaves_while_the_experimenter_stays(ros):
    (ros.folder / "study.yaml").write_text(TWO_PARTS)
    port, errors = spare_port(), []
    with chromium() as browser:
        study = ros.assist("study", "study.yaml", "--out", ros.folder / "study", "--web", port)
        links = ros.wait_until(lambda: re.search(r"(http://\S+).*(http://\S+)", study.output, re.S))
        ros.domain = int(re.search(r"domain (\d+)", study.output)[1])
        low = {"viewport": {"width": 1366, "height": 657}}
        page, own = (new_page(browser.new_context(**low), errors) for _ in range(2))
        page.goto(links[1])
        pilot = Pilot(ros.node, ros.wait_until, Keys(page), "s001")
        instructions = page.get_by_text("You may stop at any time")
        leave = page.get_by_role("button", name="Leave the study")
        expect(instructions).to_be_in_viewport(ratio=1, timeout=60_000)
        look(page, "instructions_low")
        expect(leave).to_be_in_viewport(ratio=1)
        pilot.tap_until("Return", instructions.is_hidden, "the start")
        pilot.recover()
        page.set_viewport_size({"width": 390, "height": 760})
        for number in range(1, 7):
            expect(question := page.get_by_text(f"Question {number} of 6")).to_be_visible()
            choose(page, "50")
            look(page, "scale_on_a_phone")
            go_on(page, question.is_hidden)
        page.set_viewport_size(low["viewport"])
        expect(page.locator("h1")).to_have_text("The next part is starting")
        titles = set()
        ros.wait_until(lambda: titles.add(page.inner_text("h1")) or instructions.is_visible())
        assert not titles & {"No seat", "Disconnected", "The connection has stalled"}
        own.goto(links[2])
        own.locator(".top").get_by_role("button", name="Pause").click()
        own.get_by_role("button", name="Resume the study").click()
        pilot.tap_until("Return", instructions.is_hidden, "the second part")
        accept = page.get_by_role("button", name="Accept")
        expect(accept).to_be_visible(timeout=60_000)
        pilot.tap_until("Return", accept.is_hidden, "the lease")
        look(page, "leave_in_a_trial")
        leave.click()
        choose(page, "Leave, but keep my data")
        look(page, "leaving")
        look(own, "experimenter_waits")
        pilot.tap_until(
            "Return", page.get_by_text("The sitting is over").first.is_visible, "the end"
        )
        own.get_by_label("Note", exact=True).fill("They felt sick")
        own.get_by_role("button", name="Add note").click()
        expect(own.get_by_text("Note: They felt sick")).to_be_visible()
        look(own, "experimenter_closing")
        own.get_by_role("button", name="End the sitting").click()
        ros.wait_for_exit(study)
    assert "has left the study" in study.output
    export = gather([ros.folder / "study"])
    assert [row.details["condition_delay"] for row in export.rows] == ["none"]
    assert {"pause", "leave", "discarded", "withdrawn", "note"} <= {e.kind for e in export.events}
