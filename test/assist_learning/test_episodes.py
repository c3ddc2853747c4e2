"""From a robot that comes by agent, through the recorder, to History and a LeRobot data set."""

import json
import math
import time

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_common import topics
from assist_common.packed import Packed
from assist_common.pose import Pose
from assist_common.records import Command, Reply
from assist_data.bag import codec
from assist_learning.episodes import Series, read_episodes
from assist_learning.episodes.course import in_the_map
from support.samples import sample
from support.video_rig import number_of, numbered

av, pandas = pytest.importorskip("av"), pytest.importorskip("pandas")
pytest.importorskip("pyarrow")
STEP_S = 1 / 15


class Cart:
    """It goes along x at 1 m a picture, with a wall 2 m to its left."""

    def __init__(self, rig):
        self.robot, self.taken_s = (
            rig.robot("cart", cameras=["front"], picture_stop_s=20, scan_pose=[0] * 6),
            [],
        )

    def step(self):
        time.sleep(STEP_S)
        number = len(self.taken_s)
        self.taken_s.append(time.time())
        self.robot.picture(np.asarray(numbered(number).picture))
        self.robot.odometry(number, 0.0, 0.0)
        self.robot.autonomy(0.25, -0.1)
        self.robot.scan([2.0], math.pi / 2, 0.1)

    def until(self, condition):
        for _ in range(400):
            if found := condition():
                return found
            self.step()
        pytest.fail("the cart waited in vain")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    from support.agent_rig import AgentRig

    folder = tmp_path_factory.mktemp("episodes")
    with AgentRig(folder, parts=("recorder",), record={"video_margin_s": 2}) as rig:
        cart, reply = Cart(rig), rig.bus.publisher(topics.REPLIES)
        command = rig.bus.publisher(topics.OPERATOR_COMMAND.of("cart"))
        rig.attend("ann")

        def lease_in(state):
            return next((t.lease_id for t in rig.boards[-1].tickets if t.state == state), 0)

        cart.until(lambda: cart.robot.connected and len(cart.taken_s) > 45)
        asked = cart.robot.ask("docking", "lost", goal=(500, 3), score_within_s=60)
        lease = cart.until(lambda: lease_in("offered"))
        for _ in range(15):
            cart.step()
        reply(Reply(operator="ann", lease_id=lease, answer="accept"))
        cart.until(lambda: lease_in("leased"))
        for sequence in range(1, 30):
            command(Command(sender="ann", lease_id=lease, sequence=sequence, drive=0.5))
            cart.step()
        reply(Reply(operator="ann", lease_id=lease, answer="finish"))
        cart.until(asked.done)
        cart.robot.score(asked.result(), 0.8, complete=True)
        outcomes = rig.listen(topics.OUTCOMES)
        cart.until(lambda: outcomes)
    return rig.out, cart.taken_s


def test_an_episode_has_what_the_robot_sensed_and_was_told(recorded):
    folder, taken_s = recorded
    (episode,) = read_episodes(folder)
    course, helped_s = episode.course(), episode.helped_s
    assert (episode.request.goal, episode.outcome.score) == ((500, 3), 0.8)
    assert episode.asked_s + 0.9 < helped_s < episode.end_s - 1.8
    assert taken_s[round(course.poses.at(helped_s).x_m)] == pytest.approx(helped_s, abs=0.5)
    assert course.scans.at(helped_s).points == (pytest.approx((0, 2), abs=1e-3),)
    assert course.control.at(episode.end_s - 0.3).operator == "ann"
    assert {each.drive for each in course.operator_commands.values} == {0.5}
    assert max(each.speed_mps for each in course.velocities.values) == 0.4
    assert course.poses.times_s[-1] <= episode.end_s
    before_s = episode.asked_s - 1.5
    assert course.scans.at(before_s, 0.7).points == (pytest.approx((0, 2), abs=1e-3),)
    for time_s in (before_s, helped_s + 1):
        wish = course.autonomy_velocities.at(time_s, 0.5)
        assert (wish.speed_mps, wish.turn_rps) == (0.25, -0.1)
    assert course.velocities.at(before_s) is not None
    (reel,) = episode.reels().values()
    assert reel.takes[0].footage.stamp_s < episode.asked_s - 2
    for index in (*range(len(reel.takes)), 20, 3):
        number = number_of(reel.picture(index))
        assert reel.takes[index].footage.stamp_s == pytest.approx(taken_s[number], abs=0.3)


def _decode(kind, data):
    """By today's definitions, as the web server does."""
    return topics.VIDEO.read(codec.unpack(data, kind, [codec.typestore()]))


def test_a_stored_episode_still_opens(tmp_path):
    (episode,) = read_episodes(sample("episode_v1", tmp_path))
    (reel,) = episode.reels().values()
    numbers = [number_of(reel.picture(index)) for index in range(len(reel.takes))]
    assert len(numbers) == 14 and numbers == sorted(set(numbers))
    assert episode.course().scans.at(episode.helped_s).points == (pytest.approx((0, 2), abs=1e-3),)


def test_history_plays_a_remote_robots_video(recorded):
    from assist_server.history_video import Videos
    from assist_server.ledger.reading import read_requests

    folder, _ = recorded
    videos = Videos(folder, _decode)
    with read_requests(folder) as found:
        (row,) = found.requests
    times_s = videos.times_s(row)
    numbers = [number_of(Packed(0, videos.frame(row, n)).picture) for n in range(len(times_s))]
    assert times_s[0] < -2 and len(numbers) > 20 and numbers == sorted(numbers)


def export(folder, out, *options):
    return main(["export", str(folder), "--format", "lerobot", "--out", str(out), *options])


def test_the_data_set_has_a_frame_for_each_row_and_marks_the_persons(recorded, tmp_path):
    assert export(recorded[0], tmp_path, "--task", "docking", "--min-score", "0.8") == 0
    info = json.loads((tmp_path / "meta/info.json").read_text())
    rows = pandas.read_parquet(tmp_path / "data/chunk-000/file-000.parquet")
    assert len(rows) == info["total_frames"] and rows["next.reward"].sum() == pytest.approx(0.8)
    assert not rows.intervention.iloc[0] and 1.5 < rows.intervention.sum() / info["fps"] < 10
    assert np.stack(rows.action[rows.intervention])[:, 0].max() == pytest.approx(0.4)
    with av.open(tmp_path / "videos/observation.images.camera_0/chunk-000/file-000.mp4") as file:
        numbers = np.array([number_of(frame.to_image()) for frame in file.decode(video=0)])
    helped = rows[rows.intervention]
    places = np.stack(helped["observation.state"])[:, 0]
    assert len(numbers) == len(rows) and np.median(abs(numbers[helped.index] - places)) <= 2
    assert np.stack(helped["observation.goal"])[:, 0] == pytest.approx(500 - places)
    assert np.stack(helped["observation.scan"])[-1, [0, 90]] == pytest.approx((30, 2))
    assert not any(b'"ann"' in p.read_bytes() for p in tmp_path.glob("meta/*.json"))
    listed = pandas.read_parquet(tmp_path / "meta/episodes/chunk-000/file-000.parquet")
    assert "ann" not in [*listed.iloc[0].astype(str)]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--min-score", "0.9"), "none of the 1 episodes"),
        (("--until", "1h"), "none of the 1 episodes"),
        (("--min-score", "nan"), "expected 0 to 1"),
        (("--robot", "carts"), "cart"),
        (("--site", "north"), "no episode has the site"),
    ],
)
def test_a_filter_that_leaves_nothing_is_refused(recorded, tmp_path, capsys, options, said):
    assert export(recorded[0], tmp_path / "set", *options) == 2
    assert said in capsys.readouterr().err and not (tmp_path / "set").exists()


@pytest.mark.parametrize("name", ["v3_run", "v3_service"])
def test_an_earlier_releases_folder_exports_without_video(name, tmp_path, capsys):
    assert export(sample(name, tmp_path / name), tmp_path / "set", "--json") == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["episodes"] == facts["without_video"] > 0 and facts["interventions"] > 0


def test_odometry_carries_a_fix_on():
    odometry = Series([0, 1, 2], [Pose(x_m=x, y_m=5) for x in (10, 11, 13)])
    fixes = Series([1], [Pose(x_m=-3, y_m=4, yaw_rad=math.pi / 2)])
    poses = in_the_map(odometry, fixes)
    assert poses.at(0.5) is None
    assert (poses.at(2).x_m, poses.at(2).y_m) == pytest.approx((-3, 6))
