"""The real page in Chromium, before a `WebRig` that runs in real time. No port is opened."""

import json
import time
from dataclasses import replace

from assist_common import records as r
from assist_server.accounts.users import editing_users
from assist_server.http.server import STATIC
from assist_server.pages.page import Page
from support.browser import new_page
from support.panel_rig import frame
from support.selector_bench import asking
from support.web_rig import STEP_S, WebRig


class PageRig:
    """`pat` has the seat, in the given role. `said` has all that the page has sent."""

    def __init__(self, folder, context, role, *, mission_late=False, **mission):
        self.rig, self.errors, self.said = WebRig(folder, **mission), [], []
        self.rig.camera, self._asked = frame(width=64, height=48), 0
        with editing_users(folder) as users:
            users["pat"] = replace(users["pat"], role=role)
        self.rig.selector_up = not mission_late
        self.rig.wait(0.3)
        self._inbox, self._outbox, self._socket, self._served = [], [], None, None
        context.add_init_script('localStorage["taught pat"] = "yes"')
        context.route("**/*", lambda route: self._get(route, role))
        context.route_web_socket("**/api/socket*", self._connect)
        self.page = new_page(context, self.errors)
        self.page.goto("http://localhost/")
        if mission_late:
            self.until(self.page.locator("main.fleet").count)
            self.rig.selector_up = True
        self.until(lambda: self.rig.consoles and self.console.seat.held)

    @property
    def console(self):
        return self.rig.consoles[0]

    @property
    def settled(self):
        """By the rig's clock, which can be behind the page's."""
        return all(each.settled(self.rig.steady_s()) for each in self.console.aims.shown.values())

    def wait(self, seconds):
        """The rig's clock keeps up with the page's, but for the time between calls."""
        last_s = time.monotonic()
        end_s = last_s + seconds
        while last_s < end_s:
            self.page.wait_for_timeout(15)
            while self._inbox:
                self.said.append(json.loads(self._inbox[0]))
                self.rig.pages.hear(self._served, self._inbox.pop(0))
            steps = round((time.monotonic() - last_s) / STEP_S)
            last_s += steps * STEP_S
            self.rig.wait(min(steps * STEP_S, 0.1))
            while self._outbox:
                self._socket.send(self._outbox.pop(0))

    def until(self, condition):
        for _ in range(600):
            if value := condition():
                return value
            self.wait(0.05)
        raise TimeoutError(self.page.locator("main").inner_text())

    def click(self, name):
        """Once it is ready for a click."""
        control = self.page.locator(f":is(button, a):has-text('{name}'):not([aria-disabled])")
        self.until(lambda: control.count() and self.settled)
        control.first.click()

    def ask(self, kind="drive", reason="It is stuck.", **fields):
        self._asked += 1
        request = r.HelpRequest(id=f"q{self._asked}", rover="r1", task_type="dock", reason=reason)
        choices = ("Safe, go on", "Wait") if kind == "choice" else ()
        selector = self.rig.bench.selector
        selector.hear_request(asking(request, kind=kind, choices=choices, **fields))
        if kind != "drive":
            self.console.seat.hear(selector.state.cases[request.rover, request.id].request)

    def withdraw(self):
        for ticket in self.rig.bench.board.tickets:
            score = r.Score(request_id=ticket.request.id, rover="r1", withdrawn=True)
            self.rig.bench.selector.hear_score(replace(score, lease_id=ticket.lease_id))

    def send(self, message):
        self._outbox.append(message)

    def close(self, code, reason):
        raise AssertionError(f"the server closed the page: {code} {reason}")

    def _connect(self, socket):
        logins = self.rig.pages.logins
        cookie = logins.begin("pat", logins.users["pat"])
        self._served = Page(logins.identify(cookie), cookie, "tab", self, self.rig.steady_s)
        self._socket = socket
        socket.on_message(lambda message: self._inbox.append(message))
        self.rig.pages.join(self._served, wants_seat=True)

    def _get(self, route, role):
        name = route.request.url.rpartition("/")[2]
        if "/api/" in route.request.url:
            route.fulfill(json={"you": {"name": "pat", "role": role}, "requests": []})
        else:
            route.fulfill(path=STATIC / (name or "index.html"))
