"""The people that each shift of a service needs."""

import json
import math
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from assist_bringup.cli import main
from assist_server.ledger.request import Request
from assist_study.staffing.demand import demand_of
from assist_study.staffing.rota import Aim, rota
from support.scripted_runs import scripted_run

ZONE = "Asia/Kolkata"
MONDAY_S = datetime(2026, 3, 2, tzinfo=ZoneInfo(ZONE)).timestamp()


def requests(per_hour, hours, start_s=MONDAY_S):
    """Evenly spaced. Each takes a person 120 s on average, and its robot 300 s."""
    rng = np.random.default_rng(0)
    for hour in range(hours):
        for n in range(count := per_hour(hour % 168)):
            asked_s = start_s + 3600 * (hour + (n + 0.5) / count)
            helped = {"helpers": "ann", "human_s": rng.exponential(120), "downtime_s": 300.0}
            yield Request(0, "", f"r{n % 10}", "stuck", asked_s, ended_s=asked_s + 300, **helped)


def erlang_in_time(people, per_hour, human_s, wait_s):
    load = per_hour * human_s / 3600
    queued = load**people / math.factorial(people) * people / (people - load)
    waits = queued / (queued + sum(load**n / math.factorial(n) for n in range(people)))
    return 1 - waits * math.exp(-(people - load) * wait_s / human_s)


def test_each_shift_gets_the_people_that_erlangs_formula_asks_for():
    def per_hour(hour):
        return 0 if hour // 24 == 5 else 120 if 8 <= hour % 24 < 20 else 20

    demand = demand_of(requests(per_hour, 336), ZONE, "here")
    assert demand.per_hour.tolist() == [per_hour(hour) for hour in range(168)]
    duties = rota(demand, Aim(wait_s=30, share=0.85, starts=(8, 20)))
    assert [duty.people for duty in duties[:4]] == [7, 2, 7, 2] and duties[10].people == 0
    for duty, rate in zip(duties, (120, 20), strict=False):
        exact = [erlang_in_time(duty.people - less, rate, 120, 30) for less in (0, 1)]
        assert exact[0] >= 0.85 > exact[1]
        assert duty.share_in_time == pytest.approx(exact[0], abs=0.02)


def test_hours_with_no_record_are_not_taken_for_quiet_ones():
    later = requests(lambda _: 30, 12, MONDAY_S + 3 * 168 * 3600)
    demand = demand_of([*requests(lambda _: 10, 12), *later], ZONE, "here")
    assert demand.per_hour[:12].tolist() == [20] * 12 and np.isnan(demand.per_hour[12:]).all()
    first, second, *_ = rota(demand, Aim(wait_s=60, share=0.9, starts=(6, 14), growth=2))
    assert (first.requests_per_hour, second.people) == (40, None)


def test_a_services_folder_needs_no_other_option(tmp_path, capsys):
    scripted_run(tmp_path / "service", 150, start_s=MONDAY_S)
    command = ["staff", str(tmp_path / "service"), "--json"]
    assert main([*command, "--out", str(tmp_path / "out")]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["requests"] == 150 and len(found["shifts"]) == 21
    assert max(shift["people"] or 0 for shift in found["shifts"]) >= 1
    for options, cause in [("--site x", "no site"), ("--wait-s 9 --operators 2", "leave out one")]:
        assert main(command + options.split()) == 2 and cause in capsys.readouterr().err


def test_a_simulated_run_is_told_what_to_state(tmp_path, capsys):
    scripted_run(tmp_path / "run", 10)
    assert main(["staff", str(tmp_path / "run")]) == 2
    options = capsys.readouterr().err.partition("as with")[2].split()
    quick = ["--hours", "1", "--policy", "random", "--workers", "1", "--out", str(tmp_path / "out")]
    assert main(["staff", str(tmp_path / "run"), *options, *quick]) == 0
