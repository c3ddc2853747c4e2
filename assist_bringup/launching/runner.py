"""Launch actions that keep a run's processes going, and end them as `assist run` does."""

import asyncio
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from launch.actions import (
    ExecuteProcess,
    OpaqueCoroutine,
    OpaqueFunction,
    PopLaunchConfigurations,
    PushLaunchConfigurations,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessIO, OnProcessStart, OnShutdown
from launch.events import IncludeLaunchDescription, Shutdown
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from assist_bringup.launching.dds import dds_environment
from assist_bringup.processes.overseer import Overseer, Reload
from assist_bringup.processes.process_list import Process, Stage
from assist_bringup.processes.runner import NODE_ENVIRONMENT, POLL_S, stop_requests
from assist_bringup.processes.running import FOLDER_VARIABLE, write_results
from assist_bringup.processes.tree import ProcessTree
from assist_common.errors import AssistError
from assist_common.resources import resource
from launch import LaunchDescription

_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")  # Classic colours its output even in a pipe.


class LaunchRunner:
    """`configurations` are the launch's own, so that an including file's remaps hold on restart.

    `out` is None for a panel that joins another's run.
    """

    _overseer: Overseer

    def __init__(self, out: Path | None, namespace: str, configurations: Mapping[str, Any]) -> None:
        self._tree = ProcessTree()
        self._out = out
        self._namespace = namespace or None
        self._configurations = dict(configurations)
        self._handlers: dict[str, list[Any]] = {}
        self._logger = get_logger("assist")
        self._ended = False

    def mark(self, stage: Stage, stop: int = signal.SIGTERM) -> dict[str, str]:
        """The variables that make a process end with the run."""
        folder = {FOLDER_VARIABLE: str(self._out)} if self._out else {}
        return self._tree.mark(stage, stop) | folder

    def actions(
        self, processes: Sequence[Process], hang_limit_s: float, reload: Reload | None = None
    ) -> list[Any]:
        self._overseer = Overseer(
            processes, self._out, self._logger.warning, hang_limit_s=hang_limit_s, reload=reload
        )
        signal.signal(signal.SIGTERM, self._terminate)  # Launch would die with no shutdown event.
        return [
            *self._starts(),
            OpaqueCoroutine(coroutine=self._keep_going),
            RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: self._end())),
        ]

    async def _keep_going(self, context: Any) -> None:
        with suppress(asyncio.CancelledError):  # Launch would take it for a failure.
            while not (self._ended or self._overseer.ending):
                if starts := self._starts():
                    context.emit_event_sync(IncludeLaunchDescription(LaunchDescription(starts)))
                self._overseer.look()
                await asyncio.sleep(POLL_S)
        if self._ended or not (ending := self._overseer.ending):
            return
        if ending.status:  # An exception is the only way to make `ros2 launch` exit with 1.
            self._end()
            raise AssistError(ending.message)
        if ending.message:
            self._logger.info(ending.message)
        context.emit_event_sync(Shutdown(reason="the mission is over"))

    def _starts(self) -> list[Any]:
        return [action for process in self._overseer.due() for action in self._start(process)]

    def _start(self, process: Process) -> list[Any]:
        action = self._action(process)
        hear = partial(self._hear, process)
        self._handlers[process.name] = handlers = [
            OnProcessIO(target_action=action, on_stdout=hear, on_stderr=hear),
            OnProcessStart(target_action=action, on_start=partial(self._started, process)),
        ]
        return [
            *map(RegisterEventHandler, handlers),
            PushLaunchConfigurations(),
            OpaqueFunction(function=lambda c: c.launch_configurations.update(self._configurations)),
            action,
            PopLaunchConfigurations(),
        ]

    def _action(self, process: Process) -> Any:
        environment = {
            **NODE_ENVIRONMENT,
            **dds_environment(self._configurations),
            **process.environment,
        }
        stop = signal.SIGTERM if process.node else signal.SIGINT  # Classic aborts on SIGTERM.
        options = {
            "prefix": "setsid",  # Ctrl-C reaches the launch alone, and we keep the order.
            "additional_env": environment | self.mark(process.stage, stop),
            "on_exit": partial(self._exited, process),
        }
        if not process.node:
            quiet = {"both": "log"}
            return ExecuteProcess(cmd=process.command, name=process.name, output=quiet, **options)
        options |= {"namespace": self._namespace, "output": "screen"}
        if process.node == "console":
            return _rqt(process, **options)
        if self._overseer.service:  # ROS's own log files would grow without end.
            options["arguments"] = ["--ros-args", "--disable-external-lib-logs", "--"]
        return Node(
            package="assist_bringup",
            executable=process.node,
            name=process.ros_name or None,
            exec_name=process.name,
            parameters=[{key: _literal(value) for key, value in process.parameters.items()}],
            **options,
        )

    def _hear(self, process: Process, event: Any) -> None:
        if path := self._overseer.log(process):
            with suppress(OSError), path.open("ab") as log:
                log.write(_COLOUR.sub(b"", event.text))

    def _started(self, process: Process, event: Any, context: Any) -> None:
        if not self._ended:
            self._overseer.started(process.name, event.pid)

    def _exited(self, process: Process, event: Any, context: Any) -> None:
        for handler in self._handlers.pop(process.name):
            context.unregister_event_handler(handler)
        if not self._ended:
            self._overseer.exited(process.name, event.returncode)

    def _terminate(self, number: int, frame: object) -> None:
        self._end()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    def _end(self) -> None:
        if not self._ended:
            self._ended = True
            with stop_requests():
                self._tree.end()
                self._overseer.close()
                if self._out and not self._overseer.service:
                    write_results(self._out)


def _literal(value: object) -> object:
    """launch_ros would read text as YAML, in which `*` is an error and `no` is false."""
    return ParameterValue(value, value_type=str) if isinstance(value, str) else value


def _rqt(process: Process, **options: Any) -> Any:
    panel = "supervisor" if process.name == "supervisor" else "operator"
    path, operator = resource("config", f"{panel}.perspective"), process.parameters.get("operator")
    return Node(
        package="rqt_gui",
        executable="rqt_gui",
        exec_name=f"{panel}_panel",
        # Without --force-discover, rqt trusts a list of plugins that may be older than ours.
        arguments=["--force-discover", "--perspective-file", str(path)],
        parameters=[{"operator": _literal(operator)}] if operator else None,
        **options,
    )
