"""The overseer as a launch action, with the system's executables, names and remaps."""

import asyncio
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix
from launch.actions import OpaqueCoroutine, RegisterEventHandler
from launch.event_handlers import OnShutdown
from launch.events import Shutdown
from launch.logging import get_logger

from assist_bringup.launching.arguments import full_namespace
from assist_bringup.launching.dds import dds_environment
from assist_bringup.processes.logs import log_size, log_tail
from assist_bringup.processes.overseer import STEP_S, Overseer, Reload, stop_requests
from assist_bringup.processes.process_list import Process, Stage
from assist_bringup.processes.route import Route, ros_arguments
from assist_bringup.processes.running import FOLDER_VARIABLE, write_results
from assist_bringup.processes.tree import ProcessTree
from assist_common.errors import AssistError
from assist_common.resources import resource


class LaunchRunner:
    """`configurations` are the launch's own. `out` is None for a panel that joins another's run."""

    _overseer: Overseer

    def __init__(self, out: Path | None, namespace: str, configurations: Mapping[str, Any]) -> None:
        self._tree = ProcessTree()
        self._out = out
        self._folder = {FOLDER_VARIABLE: str(out)} if out else {}
        self._environment = {**os.environ, **dds_environment(configurations), **self._folder}
        self._inherited = _inherited_arguments(configurations, namespace)
        self._logger = get_logger("assist")
        self._echoed: dict[Path, int] = {}
        self._ended = False

    def mark(self, stage: Stage) -> dict[str, str]:
        """The variables that make another process end with the run."""
        return self._tree.mark(stage) | self._folder

    def actions(
        self, processes: Sequence[Process], hang_limit_s: float, reload: Reload | None = None
    ) -> list[Any]:
        self._overseer = Overseer(
            processes,
            Route(self._command, self._environment, signal.SIGINT),  # Classic aborts on SIGTERM.
            self._out,
            self._logger.warning,
            hang_limit_s=hang_limit_s,
            reload=reload,
            tree=self._tree,
        )
        signal.signal(signal.SIGTERM, self._terminate)  # Launch would die with no shutdown event.
        return [
            OpaqueCoroutine(coroutine=self._keep_going),
            RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: self._end())),
        ]

    async def _keep_going(self, context: Any) -> None:
        with suppress(asyncio.CancelledError):  # Launch would take it for a failure.
            while not (self._ended or self._overseer.ending):
                self._overseer.step()
                self._echo()
                await asyncio.sleep(STEP_S)
        if self._ended or not (ending := self._overseer.ending):
            return
        if ending.status:  # An exception is the only way to make `ros2 launch` exit with 1.
            self._end(ending.status)
            raise AssistError(ending.message)
        if ending.message:
            self._logger.info(ending.message)
        context.emit_event_sync(Shutdown(reason="the mission is over"))

    def _command(self, process: Process) -> list[str]:
        package, name, options = "assist_bringup", process.node, []
        parameters = process.parameters
        if process.node == "console":
            panel = "supervisor" if process.name == "supervisor" else "operator"
            perspective = str(resource("config", f"{panel}.perspective"))
            # Without --force-discover, rqt trusts a list of plugins that may be older than ours.
            options = ["--force-discover", "--perspective-file", perspective]
            package = name = "rqt_gui"
            parameters = {"operator": seat} if (seat := parameters.get("operator")) else {}
        program = str(Path(get_package_prefix(package), "lib", package, name))
        return [program, *options, *self._inherited, *ros_arguments(parameters, process.ros_name)]

    def _echo(self) -> None:
        """A launch shows what its nodes print."""
        for name, child in self._overseer.children.items():
            if child.process.node and child.log:
                start = self._echoed.get(child.log, child.log_start)
                self._echoed[child.log] = size = log_size(child.log)
                text = log_tail(child.log, size - start) if size > start else ""
                with suppress(OSError):
                    sys.stderr.writelines(f"[{name}] {line}\n" for line in text.splitlines())

    def _terminate(self, number: int, frame: object) -> None:
        self._end()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    def _end(self, status: int = 0) -> None:
        if not self._ended:
            self._ended = True
            with stop_requests():
                self._overseer.close()
                if self._out and not self._overseer.service:
                    write_results(self._out, status)


def _inherited_arguments(configurations: Mapping[str, Any], namespace: str) -> list[str]:
    """What an including file has set with PushRosNamespace, SetRemap and SetParameter."""
    if not namespace.startswith("/"):
        namespace = full_namespace(configurations, namespace)
    arguments = ["--ros-args", "-r", f"__ns:={namespace}"]
    for source, target in configurations.get("ros_remaps", ()):
        arguments += ["-r", f"{source}:={target}"]
    for each in configurations.get("global_params", ()):
        is_pair = isinstance(each, tuple)
        arguments += ["-p", f"{each[0]}:={each[1]}"] if is_pair else ["--params-file", str(each)]
    return [*arguments, "--"]
