"""Robots with a NavSatFix, on a plain plot and on the tiles of a server that the test starts."""

import io
import math
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from types import SimpleNamespace

import pytest
from PIL import Image

from assist_common import records as r
from assist_common.errors import InputError
from assist_common.mission.sites import FleetSite
from assist_common.sensors import GeoFix, geo_fix_of
from support.panel_rig import ConsoleRig, FleetRig
from teleop_ui.outdoors import EARTH_M, GeoTrail, Plot, mercator, offset_m
from teleop_ui.supervisor.fleet_map import fleet_map

BERLIN = GeoFix(52.5163, 13.3777)
# The usual formula for tiles, which is not the one that the code uses.
ACROSS = (BERLIN.longitude_deg + 180) / 360 * 2**18
DOWN = 2**17 * (1 - math.log(math.tan(math.radians(45 + BERLIN.latitude_deg / 2))) / math.pi)
BERLIN_TILE = 18, int(ACROSS), int(DOWN)


@pytest.fixture
def tiles():
    """Berlin's tile is red. What it does with the others is up to the test."""

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            place = tuple(map(int, self.path.removesuffix(".png?key=secret")[1:].split("/")))
            server.asked.append(place)
            colour = "red" if place == BERLIN_TILE else "blue"
            Image.new("RGB", (256, 256), colour).save(file := io.BytesIO(), "PNG")
            self.send_response(server.status if colour == "red" else server.other_status)
            self.end_headers()
            self.wfile.write(server.body or file.getvalue())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        server.asked, server.status, server.other_status, server.body = [], 200, 200, b""
        address = f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.png?key=secret"
        server.site = r.SiteInfo(id="yard", map_tiles=address, map_credit="Our survey")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def loaded(site):
    plot, trail, end_s = Plot(), GeoTrail(), time.monotonic() + 30
    trail.add(BERLIN)
    while time.monotonic() < end_s:
        pane = plot.pane({"mower": trail}, site, "Yard", "")
        if pane.backdrop or any(chip.tone == "bad" for chip in pane.high):
            return pane
        time.sleep(0.01)
    raise TimeoutError


def test_distances_on_the_plot_are_those_of_the_sphere_even_across_the_date_line():
    rng = Random(1)
    for _ in range(300):
        start = GeoFix(rng.uniform(-70, 70), rng.choice([179.999, rng.uniform(-180, 180)]))
        north, east = rng.uniform(-0.005, 0.005), rng.uniform(-0.005, 0.005)
        end = GeoFix(start.latitude_deg + north, math.remainder(start.longitude_deg + east, 360))
        across = math.radians(east) * math.cos(math.radians(start.latitude_deg))
        expected = EARTH_M * across, EARTH_M * math.radians(north)
        assert offset_m(mercator(start), mercator(end)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("others", [200, 404])
def test_the_robot_stands_on_its_own_tile_at_the_right_place(tiles, others):
    tiles.other_status = others
    pane = loaded(tiles.site)
    ground, picture = pane.backdrop, Image.open(io.BytesIO(pane.backdrop.png))
    (dot,) = (mark.points[0] for mark in pane.marks if mark.kind == "circle")
    x = (dot[0] - ground.x_m) / ground.width_m * picture.width
    y = (1 - (dot[1] - ground.y_m) / ground.height_m) * picture.height
    assert (x % 256, y % 256) == pytest.approx((ACROSS % 1 * 256, DOWN % 1 * 256), abs=0.5)
    assert picture.getpixel((x // 256 * 256 + 128, y // 256 * 256 + 128))[0] > 240
    assert len(tiles.asked) == 15
    assert pane.high[-1].text == "Our survey" and "secret" not in str(pane.high)


@pytest.mark.parametrize(
    ("trouble", "said"),
    [({"status": 403}, "answers 403"), ({"body": b"<html>"}, "sends no usable picture")],
)
def test_tiles_that_fail_leave_the_plain_plot_and_say_why(tiles, trouble, said):
    vars(tiles).update(trouble)
    pane = loaded(tiles.site)
    assert f"No map tiles: their server {said}" in [chip.text for chip in pane.high]
    assert not pane.backdrop and any(mark.kind == "circle" for mark in pane.marks)


@pytest.mark.parametrize("address", ["tiles/{z}/{x}/{y}", "https://tiles.example/{z}/{x}.png"])
def test_an_address_that_cannot_give_tiles_is_refused(address):
    with pytest.raises(InputError, match="map_tiles: expected an address"):
        FleetSite(id="yard", map_tiles=address)


@pytest.mark.parametrize(("status", "latitude"), [(-1, 52.0), (0, math.nan), (0, 0.0), (0, 91.0)])
def test_a_receiver_without_a_fix_is_named_and_its_robot_stays_put(status, latitude):
    rig = FleetRig(2)
    robots = tuple(replace(each, map_topic="", fix_topic="gps") for each in rig.view.roster.robots)
    rig.view.hear(replace(rig.view.roster, robots=robots))
    for robot in robots:
        rig.view.hear(BERLIN, robot.id)
    message = SimpleNamespace(
        latitude=latitude, longitude=0.0, status=SimpleNamespace(status=status)
    )
    rig.view.hear(geo_fix_of(message), "cart_2")
    pane = fleet_map(rig.view, rig.view.roster.rovers)
    assert "No satellite fix: cart_2" in [chip.text for chip in pane.high]
    assert [mark.points for mark in pane.marks if mark.kind == "circle"] == [((0.0, 0.0),)] * 2


def test_an_operator_sees_the_plot_once_there_is_a_fix():
    rig = ConsoleRig()
    rig.seat.hear(replace(rig.seat.roster, robots=(r.RoverInfo(id="r1", fix_topic="gps"),)))
    rig.lease(goal=())
    assert rig.part("outdoors") is None
    rig.seat.hear(BERLIN, "r1")
    assert "North is up · 52.51630, 13.37770" in [chip.text for chip in rig.part("outdoors").high]
