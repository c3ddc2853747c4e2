"""A site's STOP ALL holds whichever robots are there, also those that come later."""

import pytest

from assist_bringup.cli import main
from assist_common.errors import RefusedError
from assist_common.mission.file import write_mission
from assist_common.records import Release, Stop
from support.selector_bench import Bench, make_mission, release, stop


def fleet(**homes):
    rovers = [{"id": name, "site": site} for name, site in homes.items()]
    return make_mission(sites=[{"id": "north"}, {"id": "south"}], rovers=rovers)


@pytest.fixture
def bench(tmp_path):
    bench = Bench(tmp_path, fleet(r1="north", r2="south"))
    stop(bench.selector, "site:north")
    return bench


def change(bench, **homes):
    bench.mission = fleet(**homes)
    bench.selector.reload(bench.mission)
    bench.selector.stops.write()


def held(bench):
    """By the list that routers obey."""
    listed = {each.rover for each in bench.selector.stops.listing().stops}
    assert set(bench.board.halted) == listed & bench.selector.state.rovers.keys()
    return set(bench.board.halted)


def test_robots_that_are_added_or_moved_there_are_held(bench):
    assert held(bench) == {"r1"}
    change(bench, r1="north", r2="north", new="north", far="south")
    assert held(bench) == {"r1", "r2", "new"}
    release(bench.selector, "site:north")
    assert not bench.selector.state.stops.held
    bench.restart()
    change(bench, r1="north", later="north")
    assert not held(bench)


def test_so_are_those_that_came_while_the_selector_was_down(bench):
    bench.mission = fleet(r1="north", r2="north")
    bench.restart()
    assert held(bench) == {"r1", "r2"}


def test_releasing_the_site_spares_a_robot_that_has_left_and_every_other_stop(bench):
    stop(bench.selector, "r1")
    change(bench, r1="north", r2="north", r3="north")
    change(bench, r1="north", r2="south", r3="north")
    release(bench.selector, "site:north")
    assert held(bench) == {"r1", "r2"}


def test_a_robot_that_was_released_alone_stays_free_until_it_comes_again(bench):
    release(bench.selector, "r1")
    change(bench, r1="north", r2="south", r3="south")
    bench.restart()
    assert not held(bench)
    change(bench, r1="south")
    change(bench, r1="north")
    assert held(bench) == {"r1"}
    release(bench.selector, "site:north")
    assert not held(bench)


def test_a_program_lifts_its_own_stop_of_a_site_and_is_told_of_a_wrong_name(bench):
    selector, own = bench.selector, Stop(owner="plc", rover="site:south")
    selector.stops.hear_stop(own)
    assert held(bench) == {"r1", "r2"}
    selector.stops.hear_release(Release(sender="plc", stops=(own,)))
    assert held(bench) == {"r1"}
    with pytest.raises(RefusedError, match=r"nothing was stopped.*site:north"):
        stop(selector, "site:nort")


def test_from_a_terminal(bench, monkeypatch):
    monkeypatch.setattr("assist_bringup.commands.stops.WAIT_S", 0)
    write_mission(bench.mission, bench.folder / "mission.yaml")
    for command, site in (("stop", "site:south"), ("release", "site:north")):
        assert main([command, site, "--state", str(bench.folder)]) == 0
    bench.wait(1)
    assert held(bench) == {"r2"}
