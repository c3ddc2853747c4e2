"""What the modes that move a robot share: their words, and their simulated operator."""

from abc import abstractmethod

from assist_common.pace import speed_share
from assist_common.records import Ticket
from assist_tasks.base import Work
from teleop_ui import words
from teleop_ui.operator.modes.base import Hand, HelpMode, Job
from teleop_ui.words import Remark, Status


class Moving(HelpMode):
    moves = True

    @abstractmethod
    def hindrance(self, hand: Hand) -> Remark | None:
        """Why the robot is slowed or held still for want of a live view."""

    def picture_hindrance(self, hand: Hand) -> Remark | None:
        """The older picture counts, of the operator's and the router's."""
        limits, video = self.situation.limits, self.oldest_video
        age_s = max(video.excess_s, limits.picture_age_s)
        if not limits.has_camera or age_s <= limits.picture_slow_s:
            return None
        if video.excess_s > limits.picture_slow_s:
            seen = self.situation.picture_fault(video) or f"The picture is {video.age_s:.1f} s old"
        else:
            seen = limits.picture_fault or "The robot's router gets no fresh picture"
        if hand.creeping and limits.creep_share:
            return Remark("warn", f"{seen}: CREEPING.")
        if share := speed_share(age_s, limits, creep=hand.creeping):
            return Remark("warn", f"{seen}: the robot is SLOWED to {share:.0%}.")
        cure = "Use Creep to move slowly without it." if limits.creep_share else "It may not creep."
        return Remark("bad", f"{seen}: the robot is HELD STILL. {cure}")

    def guidance(self, ticket: Ticket) -> Remark:
        """What the banner says while nothing is in the way."""
        request = ticket.request
        advice = f"Put this right, then finish: {request.reason or request.task_type}"
        parts = self.situation.task.advice or advice, words.sentence(ticket.note)
        return Remark("good", " · ".join(filter(None, parts)))

    def offer(self, ticket: Ticket) -> Status:
        request, note = ticket.request, words.sentence(ticket.note)
        title = f"{request.rover} needs your help: {words.task(request)}"
        on_mars = self.situation.senses.info.simulated
        detail = f"Difficulty {request.difficulty:g}. " if request.difficulty and on_mars else ""
        detail += request.reason
        detail = f"{detail} · {note}" if note else detail
        return Status("warn", "!", title, detail, ("accept", "decline"))

    def progress(self, ticket: Ticket, hand: Hand) -> Status:
        title = f"YOU have control of {ticket.request.rover}"
        if not hand.free:
            return Status("warn", "!", title, "Send or close your note to drive.")
        tone, detail = self._advice(ticket, hand)
        return Status(tone, "▶" if tone == "good" else "!", title, detail, ("finish",))

    @staticmethod
    def simulated(job: Job) -> Work | None:
        return job.task.simulated(job.ticket, job.seat.delay_s, job.ground, job.rover, job.rng)

    def _advice(self, ticket: Ticket, hand: Hand) -> Remark:
        situation, request, hindrance = self.situation, ticket.request, self.hindrance(hand)
        control, trouble = situation.seat.view.control, situation.safety.trouble(request.rover)
        if control is None or trouble:
            why = hindrance.text if hindrance else ""
            return Remark(
                "bad", f"{request.rover}: {trouble}. Your commands may not reach it. {why}"
            )
        if not hand.attended:
            return Remark("warn", "Click this panel to drive: it does not have the keyboard.")
        if control.lease_id != ticket.lease_id:
            return Remark("info", "The robot is handing over.")
        if hindrance:
            return hindrance
        if control.stale:
            return Remark("warn", "The robot is holding still until fresh input reaches it.")
        return self.guidance(ticket)
