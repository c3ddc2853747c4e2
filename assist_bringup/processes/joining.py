"""Find a run or a service to join."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from assist_bringup.processes.domain import domain_environment
from assist_bringup.processes.running import FOLDER_VARIABLE
from assist_bringup.processes.tree import marked_processes
from assist_common.errors import InputError


@dataclass(frozen=True)
class Joined:
    """`folder` is the run's, if it is on this machine."""

    environment: dict[str, str]
    folder: Path | None


def find_run(domain: int | None, *, network: bool) -> Joined:
    """With no `domain`, the user's one run on this machine."""
    runs = _local_runs()
    if domain is None and not runs:
        raise InputError(
            "you have no mission running on this machine with ROS; start one with assist run, or "
            "assist serve --domain N, or give --domain N (and --network, if it is on another host)"
        )
    if domain is None and len(runs) > 1:
        choices = "; ".join(f"--domain {n} for {runs[n][FOLDER_VARIABLE]}" for n in sorted(runs))
        raise InputError(f"several missions are running; give {choices}")
    domain = next(iter(runs)) if domain is None else domain
    run = runs.get(domain, {})
    network |= domain_environment(domain, network=True).items() <= run.items()
    folder = Path(run[FOLDER_VARIABLE]) if run else None
    return Joined(domain_environment(domain, network=network), folder)


def _local_runs() -> dict[int, dict[str, str]]:
    """The environment of each run in our network namespace, by domain."""
    runs = {}
    for pid, environment in marked_processes():
        with suppress(OSError):
            near = Path(f"/proc/{pid}/ns/net").samefile("/proc/self/ns/net")
            if near and {FOLDER_VARIABLE, "GZ_PARTITION"} <= environment.keys():  # Not a launch.
                runs[int(environment["ROS_DOMAIN_ID"])] = environment
    return runs
