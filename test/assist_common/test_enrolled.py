from concurrent.futures import ThreadPoolExecutor

import pytest

from assist_common.errors import InputError
from assist_common.mission.camera import Camera
from assist_common.mission.enrolled import enrol, read_enrolled, read_fleet, unenrol
from assist_common.mission.team import Rover
from support.samples import FORMATS

MISSION = """
rovers: [{id: cart, remote: true, priority: 3}, {id: tug, external: true}]
operators: [{id: ana}]
"""
CART = Rover(id="cart", remote=True, max_speed_mps=0.3, cameras=(Camera(topic="cart/camera_0"),))


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "mission.yaml").write_text(MISSION)
    return path


def test_an_agents_entry_wins_but_for_what_is_the_services_to_say(path):
    enrol(path.parent, CART, Rover(id="lift", remote=True))
    cart, tug, lift = read_fleet(path).rovers
    assert (cart.max_speed_mps, cart.cameras, cart.priority) == (0.3, CART.cameras, 3)
    assert (tug.remote, lift.id) == (False, "lift")
    unenrol(path.parent, "lift", "nobody")
    assert [rover.id for rover in read_fleet(path).rovers] == ["cart", "tug"]


@pytest.mark.parametrize(
    ("rover", "words"),
    [(Rover(id="tug", remote=True), "tug is also"), (Rover(id="x", remote=True, site="a"), "site")],
)
def test_a_robot_that_the_service_could_not_take_is_not_stored(path, rover, words):
    with pytest.raises(InputError, match=words):
        enrol(path.parent, CART, rover)
    assert read_enrolled(path.parent) == ()


def test_writers_take_turns(path):
    names = [f"r{number}" for number in range(24)]
    with ThreadPoolExecutor(8) as pool:
        [*pool.map(lambda name: enrol(path.parent, Rover(id=name, remote=True)), names)]
    assert {rover.id for rover in read_enrolled(path.parent)} == set(names)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"version": 1, "rovers": [{"id": "a"', "damaged"),
        ('{"version": 1, "rovers": [{"id": "a", "speed": 1}]}', "unknown key"),
        ('{"version": 2}', "newer format"),
    ],
)
def test_a_bad_file_is_named_and_not_overwritten(tmp_path, text, words):
    (tmp_path / "robots.json").write_text(text)
    with pytest.raises(InputError, match=f"robots.json: .*{words}"):
        enrol(tmp_path, CART)
    assert (tmp_path / "robots.json").read_text() == text


def test_the_first_format_opens():
    assert read_enrolled(FORMATS / "robots_v1") == (CART, Rover(id="lift", remote=True))
