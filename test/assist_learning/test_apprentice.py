"""The apprentice's policy: what it learns, what it declines, and its file."""

import json
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from assist_common.errors import InputError, RefusedError
from assist_common.mission.team import Rover
from assist_common.paths import Stance
from assist_common.pose import Pose
from assist_common.records import RobotShape
from assist_common.sensors import Scan
from assist_learning.apprentice.policy import read_apprentice, write_apprentice
from assist_learning.apprentice.scene import CELLS, Scene, along, length_of, scene_of
from assist_learning.apprentice.search import Ways
from assist_learning.apprentice.training import Recovery, judge, train
from assist_learning.helping.rehearsal import path_for
from assist_robot.drive import Drive
from assist_robot.path.run import GaveUpError, PathRun

NOTHING = np.array([], complex)


def wall(x, low, high):
    return x + 1j * np.arange(low, high, 0.1)


def round_a_wall(rng, berth):
    """A wall ahead that ends on one side, and a person who passes its end at `berth`."""
    end, side = rng.uniform(1, 3), rng.choice([-1, 1])
    hits, way = wall(4, -12, end), np.array([0, -1, 4 + 1j * (end + berth), 9 + 1j * (end + berth)])
    flip = np.conj if side < 0 else np.asarray
    return Recovery(str(end), Scene(flip(hits), 30), flip(way))


def taught(berth, count=12, seed=0):
    rng = np.random.default_rng(seed)
    return [round_a_wall(rng, berth) for _ in range(count)]


@pytest.fixture(scope="module")
def careful():
    return train(taught(3.0))


def best(apprentice, scene):
    return next(apprentice.proposals(scene))


def least_room(way, hits):
    return np.abs(along(way, np.arange(0, length_of(way), 0.05))[:, None] - hits).min()


def test_it_keeps_the_berth_that_its_people_kept(careful):
    bold, unseen = train(taught(1.3)), taught(3.0, 6, seed=1)
    rooms = [
        np.mean([least_room(best(each, r.scene).way, r.scene.hits) for r in unseen])
        for each in (bold, careful)
    ]
    assert rooms[1] > rooms[0] + 0.5
    assert judge(careful, unseen).error < judge(bold, unseen).error
    assert best(careful, unseen[0].scene).back == pytest.approx(1, abs=0.2)


def test_it_learns_to_go_round_what_its_scan_does_not_show():
    detours = [np.array([0, -1, 1 + 4j * side, 8 + 4j * side]) for side in (1, -1) * 4]
    apprentice = train([Recovery("", Scene(NOTHING, 30), way) for way in detours])
    assert least_room(best(apprentice, Scene(NOTHING, 30)).corners, np.array([3])) > 2


def test_it_declines_an_unfamiliar_scene_and_one_with_no_way_on(careful):
    cage = Scene(1.05 * np.exp(1j * np.arange(0, 6.3, 0.02)), -30)
    with pytest.raises(RefusedError, match="unlike anything"):
        best(careful, cage)
    assert not [*replace(careful, familiar=100.0).proposals(cage)]


@pytest.mark.parametrize("seed", range(25))
def test_a_path_is_bounded_and_keeps_clear_of_the_scan(careful, seed):
    rng = np.random.default_rng(seed)
    hits = rng.uniform(1.5, 12, 25) * np.exp(1j * rng.uniform(0, 6.3, 25))
    longest = rng.uniform(4, 12)
    scene = Scene(hits, complex(*rng.normal(0, 20, 2)))
    proposals = [*islice(replace(careful, familiar=100.0).proposals(scene, longest, 0.5), 6)]
    assert proposals
    for each in proposals:
        assert length_of(each.way) <= longest + 0.2 and each.back <= 0.5
        assert least_room(each.way, hits) > 0.7


def test_it_stops_short_of_what_its_scan_cannot_see(careful):
    for recovery in taught(3.0, 4, seed=2):
        way = best(replace(careful, weights=(0.0,) * 7), recovery.scene).way
        assert recovery.scene.from_hidden(way[-1:])[0] > 0.85


def guard_passes(path, scan):
    """Whether the router's own follower and guard take a robot to the path's end."""
    rover = Rover(id="r", external=True, scan_topic="scan")
    run, here = PathRun(replace(path, odometry=path.origin), rover, 0.4, 0, nav2=False), Stance()
    hits, sent = np.array(scan.points) @ [1, 1j], Drive()
    for step in range(1, 2000):
        x_m, y_m, yaw_rad = here.numbers
        run.hear_pose(Pose(x_m=x_m, y_m=y_m, yaw_rad=yaw_rad), step / 10)
        run.hear_scan(scan_of_hits((hits - here.place) * np.exp(-1j * yaw_rad)), step / 10)
        try:
            sent = run.step(sent, step / 10)
        except GaveUpError:
            return False
        here = Stance(here.outward(sent.speed_mps / 10), yaw_rad + sent.turn_rps / 10)
        if run.arrived:
            return True
    return False


def scan_of_hits(hits):
    ranges = np.full(3600, np.inf, np.float32)
    np.minimum.at(ranges, np.rint(np.angle(hits) / np.pi * 1800).astype(int) % 3600, abs(hits))
    return Scan(0.0, np.pi / 1800, 0.0, 100.0, ranges)


@pytest.mark.parametrize("seed", range(8))
def test_what_it_sends_from_a_tight_place_is_what_the_guard_lets_pass(careful, seed):
    rng = np.random.default_rng(seed)
    beside = rng.uniform(-0.3, 0.5, 2) + 1j * rng.uniform(0.56, 0.75, 2) * [1, -1]
    scan = scan_of_hits(np.append(beside, wall(1.1, -0.8, 0.8)))
    shape = RobotShape(length_m=1.2, width_m=0.9)
    path = path_for(replace(careful, familiar=100.0), scan, Stance(), 20, shape)
    assert guard_passes(path, scan)


def test_an_open_way_is_straight_in_any_frame():
    scene = scene_of([], Stance(5 + 5j, np.pi / 2), 5 + 7j, 0.5)
    assert scene.goal == pytest.approx(4)
    ways = Ways(scene, np.ones(len(CELLS)))
    assert ways.straightened(ways.way_from(0j)) == pytest.approx([0, 4])


def test_its_file_is_plain_data_and_a_bad_one_is_refused(careful, tmp_path):
    write_apprentice(careful, tmp_path)
    assert read_apprentice(tmp_path) == careful
    good = json.loads((path := tmp_path / "apprentice.json").read_text())
    for bad in ({"version": 2}, {"weights": [-1] * 7}, {"weights": [1]}, {"precedents": []}):
        path.write_text(json.dumps(good | bad))
        with pytest.raises(InputError, match=next(iter(bad))):
            read_apprentice(tmp_path)
