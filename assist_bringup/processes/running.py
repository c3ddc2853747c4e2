"""Carry out a prepared run in the private runtime."""

import os
import shlex
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from assist_bringup.processes.domain import domain_environment, private_domain
from assist_bringup.processes.liveness import HANG_LIMIT_S
from assist_bringup.processes.overseer import Overseer, Reload, stop_requests
from assist_bringup.processes.process_list import Process
from assist_bringup.processes.route import private_route
from assist_bringup.runtime.environment import Runtime
from assist_bringup.runtime.prepare import prepare_runtime
from assist_common.durable import replace_file
from assist_common.errors import AssistError, InputError
from assist_common.mission.file import read_mission, write_mission
from assist_common.mission.model import Mission
from assist_common.terminal import printable, say
from assist_data.output import make_private

FOLDER_VARIABLE = "ASSIST_RUN_FOLDER"
_FAILURES = (AssistError.exit_status, InputError.exit_status)


def runtime_for(mission: Mission) -> Runtime:
    """The runtime, once it has accepted the mission's sensors, whose libraries only it holds."""
    for notice in check_sources_in_runtime(mission):
        say(notice)
    return prepare_runtime()


def check_sources_in_runtime(mission: Mission) -> list[str]:
    if any(operator.sources for operator in mission.operators):
        runtime = prepare_runtime(core_only=True)
        with tempfile.TemporaryDirectory() as folder:
            write_mission(mission, path := Path(folder, "mission.yaml"))
            check = subprocess.run(
                [runtime.python, "-P", "-m", __name__, path],
                env=runtime.environment(),
                capture_output=True,
                text=True,
            )
        if check.returncode:
            kind = InputError if check.returncode == InputError.exit_status else AssistError
            raise kind(check.stdout.strip() or check.stderr.strip())
        return check.stdout.splitlines()
    return []


def run_processes(
    processes: Sequence[Process],
    out: Path,
    runtime: Runtime,
    *,
    domain: int | None = None,
    network: bool = False,
    hang_limit_s: float = HANG_LIMIT_S,
    reload: Reload | None = None,
) -> int:
    """Run the processes to the end and return the exit status. No `domain` means a private one."""
    with stop_requests() as stops, private_domain() if domain is None else nullcontext(domain) as d:
        ros = domain_environment(d, network=network)
        write_ros_env(out, ros)
        own = {FOLDER_VARIABLE: str(out), "GZ_PARTITION": uuid.uuid4().hex, "GZ_IP": "127.0.0.1"}
        reach = "open to the network" if network else "this machine only"
        hint = f", and `kill -HUP {os.getpid()}` reloads the mission" if reload else ""
        say(f"running into {out} (ROS domain {d}, {reach}); Ctrl-C ends it{hint}")
        route = private_route(runtime.python, runtime.environment() | ros | own)
        overseer = Overseer(processes, route, out, say, hang_limit_s=hang_limit_s, reload=reload)
        return overseer.run(stops)


def write_ros_env(out: Path, variables: Mapping[str, str]) -> None:
    """What a shell sources to join the run."""
    exports = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    try:
        replace_file(out / "ros.env", os.fsencode(exports))
    except OSError as error:
        say(f"{out / 'ros.env'} was not written: {error.strerror}")


def write_results(out: Path, status: int = 0) -> None:
    """The table and the report, unless the run failed before any robot asked for help."""
    from assist_server.runs.log import read_run  # Slow, so not before the start.
    from assist_server.runs.outputs import write_run_outputs

    journal = out / "journal.sqlite"
    if journal.exists() and (status not in _FAILURES or read_run(journal).requests):
        for note in write_run_outputs(out):
            say(printable(note))
        say(f"wrote {out / 'recoveries.csv'} and {out / 'report.html'}")
    make_private(out)


def _check_sources(path: Path) -> int:
    from physio_bridge.sources.check import check_sources

    try:
        for notice in check_sources(read_mission(path)):
            print(printable(notice))
    except AssistError as error:
        print(error)
        return error.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(_check_sources(Path(sys.argv[1])))
