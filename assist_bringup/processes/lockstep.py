"""Which runs go in lockstep, and their processes."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

from assist_bringup.processes.process_list import Life, Process, Stage
from assist_common.mission.model import Mission

SIDE_VARIABLE = "ASSIST_LOCKSTEP"
# The process that runs each node. The routers and the bases' watchdogs stay apart.
HOSTED = {
    "apprentice": "nodes",
    "base": "simulator",
    "control_router": "nodes",
    "escalation": "nodes",
    "site_memory": "nodes",
    "executive": "nodes",
    "mission_watch": "nodes",
    "physio_bridge": "nodes",
    "selector": "nodes",
    "simulated_operators": "nodes",
    "task_monitor": "nodes",
}


def can_step(mission: Mission) -> bool:
    """A person, a real robot or a sensor cannot be made to wait for the simulator."""
    simulated = all(operator.simulated and not operator.sources for operator in mission.operators)
    return simulated and mission.simulated_rovers == mission.rovers


def in_lockstep(processes: Sequence[Process], speed: float) -> list[Process]:
    """Two processes in place of the simulator and the nodes that decide what happens.

    `speed` is the most times real time, or 0 for no limit.
    """
    watch = next(process for process in processes if process.life is Life.DECISIVE)
    link = {"link": f"assist_{uuid.uuid4().hex}"}
    parameters = {**watch.parameters, **link, "speed": speed}
    sides = {"simulator": (Life.VITAL, Stage.SIMULATOR), "nodes": (Life.DECISIVE, Stage.ROUTERS)}
    hosts = [
        replace(
            watch,
            name=side,
            node="lockstep",
            parameters=parameters,
            environment={SIDE_VARIABLE: side, "PYTHONHASHSEED": "0"},  # For the order of sets.
            life=life,
            stage=stage,
        )
        for side, (life, stage) in sides.items()
    ]
    return hosts + [
        replace(p, parameters={**p.parameters, **link}) if p.node == "recorder" else p
        for p in processes
        if p.node not in HOSTED
    ]
