"""Launch actions that keep a run's processes going, and end them as `assist run` does."""

import re
import signal
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from launch.actions import (
    ExecuteProcess,
    LogInfo,
    OpaqueFunction,
    PopLaunchConfigurations,
    PushLaunchConfigurations,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessIO, OnShutdown
from launch_ros.actions import Node

from assist_bringup.launching.dds import dds_environment
from assist_bringup.launching.panels import rqt
from assist_bringup.processes.process_list import Life, Process, Stage
from assist_bringup.processes.restarts import Response, RestartRules, judge_world, last_words
from assist_bringup.processes.runner import NODE_ENVIRONMENT, stop_requests
from assist_bringup.processes.running import FOLDER_VARIABLE, write_results
from assist_bringup.processes.tree import ProcessTree
from assist_common.errors import AssistError

_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")  # Classic colours its output even in a pipe.


class LaunchRunner:
    """`configurations` are the launch's own, so that an including file's remaps hold on restart."""

    def __init__(self, out: Path, namespace: str, configurations: Mapping[str, Any]) -> None:
        self._tree = ProcessTree()
        self._out = out
        self._namespace = namespace
        self._configurations = dict(configurations)
        self._rules = RestartRules()
        self._ended = False
        (out / "logs").mkdir()
        signal.signal(signal.SIGTERM, self._terminate)  # Launch would die with no shutdown event.

    def mark(self, stage: Stage, stop: int = signal.SIGTERM) -> dict[str, str]:
        """The variables that make a process end with the run."""
        return {**self._tree.mark(stage, stop), FOLDER_VARIABLE: str(self._out)}

    def actions(self, processes: list[Process]) -> list[Any]:
        starts = [action for process in processes for action in self._start(process)]
        return [*starts, RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: self._end()))]

    def _start(self, process: Process) -> list[Any]:
        action = self._action(process)
        hear = partial(self._hear, process)
        return [
            RegisterEventHandler(OnProcessIO(target_action=action, on_stdout=hear, on_stderr=hear)),
            PushLaunchConfigurations(),
            OpaqueFunction(function=lambda c: c.launch_configurations.update(self._configurations)),
            action,
            PopLaunchConfigurations(),
        ]

    def _action(self, process: Process) -> Any:
        environment = {**NODE_ENVIRONMENT, **dds_environment(), **process.environment}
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
            operator = str(process.parameters.get("operator", ""))
            return rqt("operator" if operator else "supervisor", operator=operator, **options)
        return Node(
            package="assist_bringup",
            executable=process.node,
            name=process.ros_name or None,
            exec_name=process.name,
            parameters=[dict(process.parameters)],
            **options,
        )

    def _log(self, process: Process) -> Path:
        return self._out / "logs" / f"{process.name}.log"

    def _hear(self, process: Process, event: Any) -> list[Any]:
        text = _COLOUR.sub(b"", event.text)
        with suppress(OSError), self._log(process).open("ab") as log:
            log.write(text)
        if process.life is not Life.VITAL or self._ended:
            return []
        return self._follow(process, judge_world(text.decode(errors="replace")))

    def _exited(self, process: Process, event: Any, context: Any) -> list[Any]:
        if self._ended:
            return []
        response = self._rules.judge(process, event.returncode, time.monotonic())
        return self._follow(process, response)

    def _follow(self, process: Process, response: Response) -> list[Any]:
        if response.status:  # An exception is the only way to make `ros2 launch` exit with 1.
            self._end()
            raise AssistError(response.message + last_words(self._log(process)))
        actions = [LogInfo(msg=response.message)] if response.message else []
        if response.status == 0:
            return [*actions, Shutdown(reason="the mission is over")]
        return [*actions, *self._start(process)] if response.restart else actions

    def _terminate(self, number: int, frame: object) -> None:
        self._end()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    def _end(self) -> None:
        if not self._ended:
            self._ended = True
            with stop_requests():
                self._tree.end()
                write_results(self._out)
