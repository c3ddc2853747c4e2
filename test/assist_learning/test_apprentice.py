"""The apprentice's policy: what it learns, what it declines, and its file."""

import json
from dataclasses import replace

import numpy as np
import pytest

from assist_common.errors import InputError, RefusedError
from assist_common.paths import Stance
from assist_learning.apprentice.policy import read_apprentice, write_apprentice
from assist_learning.apprentice.scene import CELLS, Scene, along, length_of, scene_of
from assist_learning.apprentice.search import Ways
from assist_learning.apprentice.training import Recovery, judge, train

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


def least_room(way, hits):
    return np.abs(along(way, np.arange(0, length_of(way), 0.05))[:, None] - hits).min()


def test_it_keeps_the_berth_that_its_people_kept(careful):
    bold, unseen = train(taught(1.3)), taught(3.0, 6, seed=1)
    rooms = [
        np.mean([least_room(each.propose(r.scene).way, r.scene.hits) for r in unseen])
        for each in (bold, careful)
    ]
    assert rooms[1] > rooms[0] + 0.5
    assert judge(careful, unseen).error < judge(bold, unseen).error
    assert careful.propose(unseen[0].scene).back == pytest.approx(1, abs=0.2)


def test_it_learns_to_go_round_what_its_scan_does_not_show():
    detours = [np.array([0, -1, 1 + 4j * side, 8 + 4j * side]) for side in (1, -1) * 4]
    apprentice = train([Recovery("", Scene(NOTHING, 30), way) for way in detours])
    assert least_room(apprentice.propose(Scene(NOTHING, 30)).corners, np.array([3])) > 2


def test_it_declines_an_unfamiliar_scene_and_one_with_no_way_on(careful):
    cage = Scene(1.05 * np.exp(1j * np.arange(0, 6.3, 0.02)), -30)
    with pytest.raises(RefusedError, match="unlike anything"):
        careful.propose(cage)
    with pytest.raises(RefusedError, match="no way on"):
        replace(careful, familiar=100.0).propose(cage)


@pytest.mark.parametrize("seed", range(25))
def test_a_path_is_bounded_and_keeps_clear_of_the_scan(careful, seed):
    rng = np.random.default_rng(seed)
    hits = rng.uniform(1.5, 12, 25) * np.exp(1j * rng.uniform(0, 6.3, 25))
    longest = rng.uniform(4, 12)
    way = (
        replace(careful, familiar=100.0)
        .propose(Scene(hits, complex(*rng.normal(0, 20, 2))), longest)
        .way
    )
    assert length_of(way) <= longest + 0.2
    assert least_room(way, hits) > 0.7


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
