"""How long the Fleet tab takes to answer with 1,000 robots at three sites and 50 operators.

It times the server's whole work for a page that has just opened the tab, with nothing kept from
an earlier one: the banner, the screen and its JSON. The robots' records are made up, and no
socket or browser is involved.
"""

import argparse
import json
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from assist_common import records as r
from assist_common.pose import Pose
from assist_common.sensors import Battery
from assist_server.accounts.logins import Identity, Logins
from assist_server.audit.log import Audit
from assist_server.pages.open_pages import Clocks, OpenPages
from assist_server.pages.page import Page
from assist_server.pages.state import state_of
from teleop_ui.supervisor.overview import MAX_HISTORY, Overview

SITES = tuple(r.SiteInfo(id=name, time_zone="Europe/Berlin") for name in ("north", "east", "south"))
NOW_S, TRIES = time.time(), 15


def fleet(count, waiting, stopped):
    view = Overview(lambda _: None, lambda: 0.0)
    names = [f"cart_{number}" for number in range(count)]
    robots = [r.RoverInfo(id=n, site=SITES[i % 3].id, remote=True) for i, n in enumerate(names)]
    estimates = tuple(r.Estimate(task_type=f"task_{n}", estimate=0.04) for n in range(5))
    team = [r.Member(id=f"p{n}", recoveries=20, estimates=estimates) for n in range(50)]
    view.hear(r.Roster(operators=(*team,), rovers=(*names,), robots=(*robots,), sites=SITES))
    asked = (r.HelpRequest(id=n, rover=n, task_type="task_0", reason="Blocked") for n in names)
    tickets = [r.Ticket(request=request, state="queued") for request in asked][:waiting]
    view.hear(r.Board(stamp_s=NOW_S, tickets=(*tickets,)))
    view.hear(r.Links(links=(*(r.Link(rover=name, connected=True) for name in names),)))
    for number in range(1, MAX_HISTORY + 1):
        who, task = team[number % 50].id, f"task_{number % 5}"
        past = {"id": number, "rover": names[number % count], "operator": who, "task_type": task}
        view.hear(r.Decision(**past, stamp_s=NOW_S, candidates=(r.Candidate(operator=who),)))
        view.hear(r.Outcome(**past, stamp_s=NOW_S, ending="recovered", lesson=number))
    stops = [r.Stop(stamp_s=NOW_S, owner="sam", rover=name, number=1) for name in stopped(names)]
    view.hear(r.Stops(stops=(*stops,)))
    for name in names:
        holding = tuple(stop for stop in stops if stop.rover in ("", name))
        view.hear(replace(r.Safety(rover=name, knows_stops=True), stops=holding), name)
        for news in (r.ControlState(mode="autonomy"), Battery(0.8, 24.0, False), Pose()):
            view.hear(news, name)
    return view


def page_s(view, sites, folder):
    consoles = SimpleNamespace(watch=None, look=None)
    clocks = Clocks(time.monotonic, time.time)
    pages = OpenPages(
        view, consoles, Logins(folder, time.time, print), Audit(folder, print), clocks
    )
    pages.tick()  # So that the next does not look for the user's login.
    sent = []
    you, socket = Identity("sam", "supervisor", sites), SimpleNamespace(send=sent.append)
    pages.join(page := Page(you, "", "", socket, time.monotonic), wants_seat=False)
    start_s = time.perf_counter()
    pages.hear(page, '{"do": "look", "action": "fleet"}')
    pages.tick()
    assert "cart_" in sent[0]
    return time.perf_counter() - start_s, len(sent[0])


def state_s(view):
    start_s = time.perf_counter()
    json.dumps(state_of(view, "sam", "supervisor"))
    return time.perf_counter() - start_s


def main(count):
    cases = {
        "all at work": (0, lambda names: []),
        "a fifth waiting": (count // 5, lambda names: []),
        "STOP ALL": (0, lambda names: [""]),
        "STOP ALL of one site": (0, lambda names: names[::3]),
        "each stopped, all waiting": (count, lambda names: names),
    }
    print(f"{'median (worst), ms':28}{'all sites':>14}{'one site':>14}{'/api/state':>14}   size")
    for name, case in cases.items():
        view = fleet(count, *case)
        with tempfile.TemporaryDirectory() as folder:
            whole = [page_s(view, (), Path(folder)) for _ in range(TRIES)]
            part = [page_s(view, ("north",), Path(folder))[0] for _ in range(TRIES)]
        columns = [each[0] for each in whole], part, [state_s(view) for _ in range(TRIES)]
        told = (f"{1e3 * statistics.median(each):.0f} ({1e3 * max(each):.0f})" for each in columns)
        print(f"{name:28}{''.join(f'{each:>14}' for each in told)}   {whole[0][1] // 1000} kB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--robots", type=int, default=1000)
    main(parser.parse_args().robots)
