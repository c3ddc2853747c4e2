"""A selector for two sites, and random work for it."""

from assist_common.mission.file import write_mission
from assist_common.records import Reply, Score
from support.selector_bench import Bench, make_mission, release, stop

START_S = 1_800_000_000.0
SITES = [
    {"id": "north", "name": "North hall", "time_zone": "Asia/Tokyo"},
    {"id": "south", "time_zone": "America/Los_Angeles"},
]


def fleet_bench(folder):
    robots = [{"id": "cart", "site": "north"}, {"id": "tug", "site": "south"}]
    bench = Bench(folder, make_mission(("pat", "lee"), robots, sites=SITES))
    write_mission(bench.mission, folder / "mission.yaml")
    bench.now_s = START_S
    bench.restart()
    return bench


def work(bench, rng, steps):
    """Yields after each step."""
    selector = bench.selector
    for step in range(steps):
        bench.wait(rng.choice([1, 2, 5, 30]))
        robot = rng.choice(["cart", "tug"])
        if rng.random() < 0.5 and len(selector.state.cases) < 3:
            choices = rng.choice([(), ("Wait", "Go")])
            bench.ask(f"q{step}", robot, choices=choices, position=(rng.uniform(0, 9), 0.0))
        for case in selector.state.active:
            answer = rng.choice(["accept", "accept", "finish", "passed", "decline", "on_site"])
            answer = "answered" if case.is_question and answer == "finish" else answer
            lease = {"operator": case.operator, "lease_id": case.lease_id}
            selector.hear_reply(Reply(answer=answer, choice="Go", note=f"n{step}", **lease))
            if rng.random() < 0.3:
                about = {"request_id": case.request.id, "rover": case.request.rover}
                selector.hear_score(Score(lease_id=lease["lease_id"], score=1.0, **about))
        if rng.random() < 0.03:
            stop(selector, robot)
        if rng.random() < 0.3:
            release(selector)
        yield
