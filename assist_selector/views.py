"""The selector's state as the board and the roster that everyone else sees."""

from dataclasses import asdict, replace

from assist_common import robot_topics
from assist_common.mission.model import Mission
from assist_common.mission.team import Rover
from assist_common.records import Board, Estimate, Member, Roster, RoverInfo, SiteInfo, Ticket
from assist_common.states import Availability, TicketState
from assist_selector.selector import Selector

ROBOTS_PER_S = 100  # At most so many are described a second, while no operator's state changes.


def board_of(selector: Selector) -> Board:
    """A frozen selector cannot record anything, so no rover may move."""
    state, frozen = selector.state, selector.frozen
    dispatcher = selector.dispatcher()
    held = "waiting for a better suited operator" if selector.mission.help.look_ahead else ""
    tickets = tuple(
        Ticket(
            request=case.request,
            state=case.state,
            operator=case.operator,
            lease_id=case.lease_id,
            deadline_s=selector.deadline_s(case),
            note=(dispatcher.obstacle(case) or held)
            if case.state == TicketState.QUEUED
            else case.note,
            mode=case.mode,
            modes=dispatcher.modes(case, case.operator) if case.decision else (),
            number=case.number,
            path=case.path,
            suggestion=case.suggestion,
            round_trip_s=selector.reach.between(case.operator, case.request.rover).round_trip_s
            if case.decision
            else 0.0,
        )
        for case in state.cases.values()
    )
    return Board(
        stamp_s=selector.now_s,
        tickets=tickets,
        paused=state.paused or frozen,
        halted=tuple(sorted(state.rovers if frozen else state.halted)),
        recoveries=state.recoveries,
        frozen=frozen,
        damage=selector.damage,
        selector_id=selector.stops.selector_id,
        serial=next(selector.stops.serials),
        clock_s=selector.steady_s,
    )


def _info(rover: Rover) -> RoverInfo:
    cameras = robot_topics.cameras(rover)
    names = [camera.name or camera.topic for camera in robot_topics.listed_cameras(rover)]
    speed_mps, side_mps, turn_rps = rover.operator_limits
    return RoverInfo(
        id=rover.id,
        simulated=not rover.external,
        odom_topic=robot_topics.odom(rover).name,
        camera_topics=tuple(camera.name for camera in cameras),
        camera_names=tuple(names),
        camera_types=tuple(camera.type_name for camera in cameras),
        scan_topic=rover.scan_topic or "",
        scan_pose=rover.scan_pose or (),
        map_topic=rover.map_topic or "",
        pose_topic=rover.pose_topic or "",
        battery_topic=rover.battery_topic or "",
        fix_topic=rover.fix_topic or "",
        site=rover.site or "",
        remote=rover.remote,
        has_arm=rover.arm is not None,
        wrist_camera=len(cameras) - 1 if rover.arm else 0,
        speed_mps=speed_mps,
        side_mps=side_mps,
        turn_rps=turn_rps,
        acceleration_mps2=rover.operator_acceleration_mps2 or 0.0,
        turn_acceleration_rps2=rover.operator_turn_acceleration_rps2 or 0.0,
    )


def _gist(roster: Roster) -> list[Member]:
    """Without what drifts all the time."""
    return [
        replace(member, estimates=(), round_trip_s=round(member.round_trip_s, 1))
        for member in roster.operators
    ]


class RosterView:
    """Each call renews the estimates of one task type, so that no call holds up an offer."""

    def __init__(self, selector: Selector) -> None:
        self._selector = selector
        self._estimates: dict[str, dict[str, Estimate]] = {}
        self._mission: Mission | None = None
        self._fleet = self._sent = Roster()

    def news(self) -> Roster | None:
        """A large fleet's roster is long, so one that has not changed is repeated seldom."""
        roster, sent = self.roster(), self._sent
        fresh = abs(roster.stamp_s - sent.stamp_s) < len(roster.robots) / ROBOTS_PER_S
        same = roster.robots is sent.robots and roster.trust == sent.trust
        if fresh and same and _gist(roster) == _gist(sent):
            return None
        self._sent = roster
        return roster

    def roster(self) -> Roster:
        selector = self._selector
        self._renew_oldest()
        engaged = {
            case.operator: Availability.OFFERED
            if case.state == TicketState.OFFERED
            else Availability.DRIVING
            for case in selector.state.busy.values()
        }
        members = tuple(
            Member(
                id=name,
                name=operator.settings.name or name,
                location=operator.settings.location,
                simulated=operator.simulated,
                state=engaged.get(name) or operator.availability(selector.now_s, selector.steady_s),
                link_delay_s=operator.settings.link_delay_s,
                lambda_a=operator.settings.lambda_a,
                lambda_w=operator.settings.lambda_w,
                recoveries=operator.recoveries,
                sites=operator.sites,
                round_trip_s=operator.leg.round_trip_s,
                estimates=tuple(
                    row[name] for _, row in sorted(self._estimates.items()) if name in row
                ),
            )
            for name, operator in selector.state.team.items()
        )
        if (mission := selector.mission) is not self._mission:
            self._mission = mission
            self._fleet = Roster(
                has_apprentice=mission.apprentice is not None,
                rovers=tuple(selector.state.rovers),
                robots=tuple(map(_info, mission.rovers)),
                sites=tuple(SiteInfo(**asdict(site)) for site in mission.sites),
            )
        trust = (
            t for t in selector.state.trust.records.values() if t.rover in selector.state.rovers
        )
        return replace(self._fleet, stamp_s=selector.now_s, operators=members, trust=tuple(trust))

    def _renew_oldest(self) -> None:
        state = self._selector.state
        for gone in self._estimates.keys() - state.difficulties.keys():
            del self._estimates[gone]
        unseen = [task_type for task_type in state.difficulties if task_type not in self._estimates]
        task_type = next(iter(unseen or self._estimates), None)
        if task_type is None:
            return
        self._estimates.pop(task_type, None)
        row = self._estimates[task_type] = {}
        if names := [name for name, each in state.team.items() if each.qualified(task_type)]:
            difficulty = state.difficulties[task_type]
            situation = self._selector.dispatcher().situation(task_type, difficulty, names)
            appraisal = state.policy.appraise(situation)
            for name, estimate, uncertainty in zip(
                names, appraisal.estimates, appraisal.uncertainties, strict=True
            ):
                row[name] = Estimate(
                    task_type=task_type, estimate=float(estimate), uncertainty=float(uncertainty)
                )
