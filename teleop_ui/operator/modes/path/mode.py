"""Clicks and keys draw a path. Nothing moves until it is sent, and the router then has the say."""

import math
from collections.abc import Callable
from dataclasses import replace

from assist_common.paths import MAX_PLACE_M, length_m, path_fault
from assist_common.records import HelpRequest, Reply, Ticket
from assist_common.states import Answer, PathState, TicketState, Way
from assist_tasks.base import Task, Work
from teleop_ui import words
from teleop_ui.operator import overlay, views
from teleop_ui.operator.modes.base import Hand, HelpMode, Job
from teleop_ui.operator.modes.path import view
from teleop_ui.operator.modes.path.draft import Draft
from teleop_ui.operator.modes.path.simulated import SimulatedDrawing
from teleop_ui.operator.modes.stepper import Stepper
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.pane import Chip
from teleop_ui.screen.parts import Button, Part
from teleop_ui.words import Remark, Status

REPEAT_S = 0.08
REACH = 0.07  # Of half the map's width: a click so near a waypoint picks it up.
CAMERA_REACH_M = 0.25
_LIFTED = {
    "waypoint": "Click where the waypoint should go.",
    "heading": "Click what the robot should face, or turn it with the left and right arrows.",
    "patch": "Click where the patch should go, or move it with the arrows.",
}


class DrawPath(HelpMode):
    works_on_offer = True
    edits = (
        *("reverse", "heading", "keep_out", "select", "remove", "clear", "then"),
        *("smaller", "larger"),
    )

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        seat, ticket = situation.seat, situation.seat.ticket
        patches = seat.paths.patches.setdefault(ticket.lease_id, []) if ticket else []
        goes_on = not (seat.info.simulated or (ticket and ticket.request.opened_by))
        self._draft = Draft(patches, hand_back=goes_on)
        self._stepper = Stepper(REPEAT_S)
        self._report = report = seat.paths.report(ticket) if ticket else None
        if (
            report
            and report.state == PathState.FAILED
            and view.sent(report.path, self.situation.shape)
        ):
            self._draft.resume(report.path, report.done_m)
            self._draft.selected = None
        if not path_fault(self.suggestion.path):
            self._draft.resume(self.suggestion.path, 0.0)
            self._draft.hand_back |= goes_on
            self._draft.selected = None
        self._filled = self._route if self.suggestion.path.points else None

    @staticmethod
    def suits(question: HelpRequest | None, task: Task, way: str) -> bool:
        return way == Way.PATH

    @staticmethod
    def simulated(job: Job) -> Work | None:
        hand = job.task.drawing(job.ticket, job.ground, job.rover, job.rng)
        return SimulatedDrawing(job.seat, hand, job.rng) if hand else None

    @property
    def draft(self) -> Draft:
        """It starts from where the robot was in the picture on show."""
        if pictured := self.situation.drawn_from:
            self._draft.start = pictured.on_map
        return self._draft

    @property
    def begun(self) -> bool:
        drawn = self._draft.waypoints or not self._draft.empty
        return bool(self._draft.patches or (drawn and not self.suggested))

    @property
    def suggested(self) -> bool:
        return self._route == self._filled

    @property
    def _route(self) -> object:
        return tuple(self._draft.waypoints), self._draft.heading_rad

    @property
    def aim(self) -> object:
        """A key that was pressed before a stop must not send a path after its release.

        Nor must one that was to accept the offer, before a suggestion could be shown.
        """
        shown = bool(self._filled and self.situation.drawn_from)
        return self.situation.limits.path_token, self.suggestion.source, shown

    @property
    def answer(self) -> Reply | None:
        situation, draft = self.situation, self.draft
        if draft.empty or self._objection() or (pictured := situation.drawn_from) is None:
            return None
        age_s = max(situation.video.excess_s, 0.0) if situation.has_camera else 0.0
        path = replace(draft.path, odometry=pictured.by_odometry.numbers, picture_age_s=age_s)
        return Reply(answer=Answer.PATH, path=path, source=self.source)

    def pick(self, x: float, y: float, pane: str) -> None:
        draft, lens = self._edited(), overlay.lens_in_view(self.situation)
        if pane != "camera" and abs(x) + abs(y) < MAX_PLACE_M:
            draft.click(complex(x, y), REACH * self.situation.senses.viewport.window.half_m)
        elif lens and abs(x) <= 1 and abs(y) <= 1 and (own := lens.place((x, y))) is not None:
            draft.click(draft.start.outward(own), CAMERA_REACH_M)

    def steer(self, hand: Hand) -> None:
        stick = hand.stick
        if self._stepper.steps(stick, self.situation.steady_s()):
            self._edited().nudge(complex(stick.right, stick.up), stick.spin)

    def edit(self, action: str) -> None:
        draft = self._edited()
        edits: dict[str, Callable[[], None]] = {
            "trigger": draft.add_ahead,
            "reverse": draft.reverse,
            "heading": draft.set_heading,
            "keep_out": draft.add_patch,
            "select": draft.select_next,
            "remove": draft.remove,
            "clear": draft.clear,
            "smaller": lambda: draft.resize(-1),
            "larger": lambda: draft.resize(1),
        }
        if action == "then":
            draft.hand_back = not draft.hand_back
        else:
            edits[action]()

    def buttons(self, hand: Hand) -> list[Button]:
        draft, selected = self._draft, self._draft.selected
        first = [Button("trigger", "Add point", "Space"), Button("reverse", "Reverse", "B")]
        if selected and selected.kind == "patch":
            first = [Button("smaller", "Smaller", "Q"), Button("larger", "Larger", "E")]
        buttons = [
            *first,
            Button("heading", "Heading", "G"),
            Button("keep_out", "Keep out", "K"),
            Button("select", "Select", "J"),
            Button("remove", "Remove", "Z"),
            Button("clear", "Clear", "0"),
            Button("then", "Then hand back", "I", lit=draft.hand_back),
        ]
        return [replace(each, enabled=hand.free, aim=hand.subject) for each in buttons]

    def view(self, hand: Hand) -> list[Part]:
        situation, shape = self.situation, self.situation.shape
        figures = [*view.drafted(self.draft, shape), *view.failure(self._report, shape)]
        camera = overlay.on_camera(views.camera(situation, limits=True), figures, situation)
        if situation.has_camera and not overlay.lens_in_view(situation):
            camera = replace(camera, high=(*camera.high, Chip("Draw on the map")))
        camera = replace(camera, share=5, picking=hand.free and bool(camera.aspect))
        ends = [(each.place.real, each.place.imag) for each in self._draft.waypoints]
        ground = overlay.on_map(views.map_of(situation, ends), figures)
        ground = replace(ground, share=5, picking=hand.free)
        return [camera, ground] if situation.has_camera else [ground]

    def offer(self, ticket: Ticket) -> Status:
        request = ticket.request
        title = f"{request.rover} needs a path: {words.task(request)}"
        detail = " · ".join(filter(None, (request.reason, words.sentence(ticket.note))))
        if self.suggested and self.answer:
            detail = f"{detail} · {self.approval}".removeprefix(" · ")
            return Status("warn", "!", title, detail, ("send", "decline"))
        return Status("warn", "!", title, detail, ("accept", "decline"))

    def progress(self, ticket: Ticket, hand: Hand) -> Status:
        tone, detail = self._advice(ticket)
        title = f"Draw a path for {ticket.request.rover}"
        actions = ("send",) if self.answer else ()
        if ticket.state == TicketState.LEASED and not actions:
            actions = ("finish",)
        return Status(tone, "✎" if tone == "good" else "!", title, detail, actions)

    def _edited(self) -> Draft:
        self.edited_s = self.situation.steady_s()
        return self.draft

    def _advice(self, ticket: Ticket) -> Remark:
        draft, situation = self.draft, self.situation
        note = words.sentence(ticket.note)
        if objection := self._objection():
            return Remark("bad", objection)
        if draft.lifted and draft.selected:
            return Remark("good", _LIFTED[draft.selected.kind])
        told = f"Click waypoints on the map or the picture. {words.sentence(ticket.request.reason)}"
        if not draft.empty:
            then = "goes on by itself" if draft.hand_back else "asks you again if it needs to"
            told = f"{length_m(draft.legs):.1f} m. At the end the robot {then}."
        if self.suggested:
            told = f"{self.approval} {told}"
        if situation.has_camera and situation.picture_fault(situation.video):
            note = f"{note} Without a fresh picture it will only creep.".strip()
        return Remark("warn", f"{note} · {told}") if note else Remark("good", told)

    def _objection(self) -> str:
        """Why the path cannot be sent. The router would refuse most of these itself."""
        situation, limits, legs = self.situation, self.situation.limits, self.draft.legs
        if situation.drawn_from is None or not limits.path_token:
            return "A path needs the robot's position and its router, and one is not heard."
        if not limits.path_max_m:
            return "This robot takes no paths."
        if situation.disabled:
            return "No path can be sent while the robot is stopped."
        if (long_m := length_m(legs)) > limits.path_max_m:
            return f"The path is {long_m:.1f} m long, and the limit is {limits.path_max_m:g} m."
        for patch in self._draft.patches:
            reach_m = patch.radius_m + self.situation.shape.width_m / 2
            leaving_m = abs(patch.centre - self._draft.start.place) - 0.01
            nearest_m = min((leg.distance_m(patch.centre) for leg in legs), default=math.inf)
            if nearest_m < min(reach_m, leaving_m):
                return "The path crosses a patch that is marked to keep out of."
        return ""
