"""The survey's cases of each command, and how one is measured."""

import json
import os
import pty
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

ASSIST = (sys.executable, "-m", "assist_bringup")
PASSWORD = "correct horse"
START_S = 300.0


@dataclass(frozen=True)
class Case:
    """In `line`, @NAME is an input, +NAME a copy of one, and *N a number that is scaled.

    {url}, {bus} and {code} are for joining the service, and {spare} is a free port.
    """

    line: str
    status: int = 0
    served: bool = False  # A service runs on the copy meanwhile.
    until: bytes = b""  # It is ended once it has said so.


CASES = {
    "--help": Case("--help"),
    "agent (until it is connected)": Case(
        "agent --server {url} --code {code} --state +service/agent", served=True, until=b"connected"
    ),
    "analyze": Case("analyze @table --out out"),
    "analyze (refusing a line of commas)": Case("analyze @commas", 2),
    "backup": Case("backup --state +service --out out.zip"),
    "check": Case("check @fleet"),
    "check (Mars)": Case("check @mars"),
    "check (refusing too many robots)": Case("check @crowd", 2),
    "convert": Case("convert @bag --out out"),
    "doctor": Case("doctor"),
    "erase": Case("erase ana --state +service"),
    "evaluate": Case("evaluate @table --teams 5 --team-size 3 --out out"),
    "export": Case("export @run --out out.csv"),
    "export --format lerobot": Case("export @episodes --format lerobot --out out"),
    "export --format requests": Case("export +service --format requests --out out.csv"),
    "gateway (until it takes agents)": Case(
        "gateway --bus {bus} --key +service/bus.key --web {spare}",
        served=True,
        until=b"taking agents",
    ),
    "join": Case("join @study p01=@skin --offset-s 0 --out out"),
    "learn": Case("learn @episodes --out out"),
    "physio": Case("physio @ecg --out out"),
    "physio (refusing a line of commas)": Case("physio @commas", 2),
    "power": Case("power @design --subjects 17 --simulations *10 --out out"),
    "release": Case("release --state +service", served=True),
    "replay": Case("replay @run"),
    "replay --out": Case("replay @run --out out"),
    "report": Case("report @run --out out"),
    "report (a service)": Case("report +service --out out"),
    "report --since (a service)": Case("report +service --since 1d --out out"),
    "restore": Case("restore @backup --state out"),
    "robot add": Case("robot add newcomer --site reno --state +service"),
    "run": Case("run --headless --recoveries *1 --out out"),
    "serve (until it is healthy)": Case("+service", served=True),
    "setup (once prepared)": Case("setup"),
    "staff": Case("staff @usual --robots *10 --autonomy-s 900 --hours 8 --operators 3 --out out"),
    "staff (a service)": Case("staff +service --out out"),
    "stop": Case("stop --state +service", served=True),
    "study": Case("study @sitting --simulated 1 --out out"),
    "synthesize": Case("synthesize --events *150 --out out.csv"),
    "terrain": Case("terrain @dem --out out"),
    "user add": Case("user add newcomer --role viewer --password-stdin --state +service"),
    "user list": Case("user list --state @service"),
}


class Cost(NamedTuple):
    time_s: float
    peak_mb: float  # Of the largest process.
    silent_s: float = 0.0  # The longest that a terminal showed nothing new.
    fault: str = ""


@dataclass(frozen=True)
class Inputs:
    """Each is made when it is first wanted."""

    folder: Path
    scale: int

    def __getitem__(self, name: str) -> Path:
        if not (home := self.folder / name).exists():
            shutil.rmtree(draft := home.with_suffix(".draft"), ignore_errors=True)
            draft.mkdir(parents=True)
            maker = Path(__file__).with_name("survey_inputs.py")
            command = [sys.executable, maker, name, str(self.scale)]
            subprocess.run(command, cwd=draft, stdout=subprocess.DEVNULL, check=True)
            draft.rename(home)
        return next(home.glob(f"{name}*"))


def cost_of(case: Case, inputs: Inputs) -> Cost:
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy")

        def value(found: re.Match[str]) -> str:
            if found[1] == "*":
                return str(int(found[2]) * inputs.scale)
            path = inputs[found[2]]
            return str(shutil.copytree(path, copy) if found[1] == "+" else path)

        words = [re.sub(r"([@+*])(\w+)", value, word) for word in case.line.split()]
        ends = {"bus": _spare_port(), "spare": _spare_port()}
        options = ("--bus", str(ends["bus"])) if "{bus}" in words else ()
        with serving(copy, *options) if case.served else nullcontext() as service:
            if service and words == [str(copy)]:
                return service.cost()
            if words[0] == "release":
                _measure([*ASSIST, "stop", *words[1:]], scratch, 0)
            if service and "{code}" in words:
                add = [*ASSIST, "robot", "add", "new", "--site", "reno", "--state", copy, "--json"]
                ends |= json.loads(subprocess.check_output(add))
                ends["url"] = f"http://127.0.0.1:{service.port}"
            words = [word.format_map(ends) for word in words]
            return _measure([*ASSIST, *words], scratch, case.status, case.until)


def bare_cost() -> Cost:
    return _measure([sys.executable, "-c", ""], ".", 0)


def _measure(command: Sequence[str], folder: str, status: int, until: bytes = b"") -> Cost:
    """It prints to a terminal, so that it shows its progress."""
    screen, terminal = pty.openpty()
    subprocess.run(["stty", "cols", "100", "rows", "30"], stdin=terminal, check=True)
    typed, keys = os.pipe()
    os.write(keys, f"{PASSWORD}\n".encode())
    os.close(keys)
    shown_s, silent_s, text = time.perf_counter(), 0.0, b""
    child = subprocess.Popen(command, cwd=folder, stdin=typed, stdout=terminal, stderr=terminal)
    os.close(terminal)
    os.close(typed)
    with suppress(OSError):  # Linux's word for a terminal that nobody holds any more.
        while more := os.read(screen, 65536):
            now_s, text = time.perf_counter(), (text + more)[-300:]
            shown_s, silent_s = now_s, max(silent_s, now_s - shown_s)
            if until and until in text:
                child.terminate()
                until = b""
    os.close(screen)
    _, ending, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(ending)
    said = " ".join(text.decode(errors="replace").split())
    fault = "" if child.returncode == status else f"FAILED with {child.returncode}: {said}"
    silent_s = max(silent_s, time.perf_counter() - shown_s)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, silent_s, fault)


@dataclass(frozen=True)
class Service:
    process: psutil.Process
    port: int

    def cost(self) -> Cost:
        """So far."""
        pids = [each.pid for each in (self.process, *self.process.children(recursive=True))]
        statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in pids)
        peak_kb = max(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses)))
        clocks = (~pid << 3 | 2 for pid in pids)  # As clock_getcpuclockid(3) gives them.
        return Cost(sum(map(time.clock_gettime, clocks)), peak_kb / 1024)

    def is_healthy(self) -> bool:
        with suppress(OSError):
            connection = HTTPConnection("127.0.0.1", self.port, timeout=START_S)
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        return False


def _spare_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextmanager
def serving(folder: Path, *options: str) -> Iterator[Service]:
    """`assist serve`, on a folder that `survey_inputs.service` made."""
    port = _spare_port()
    command = [*ASSIST, "serve", folder / "fleet.yaml", "--state", folder, "--web", str(port)]
    with (
        (log := folder.with_suffix(".log")).open("w") as file,
        subprocess.Popen([*command, *options], stdout=file, stderr=file) as process,
    ):
        try:
            service, until_s = Service(psutil.Process(process.pid), port), time.time() + START_S
            while not service.is_healthy():
                if process.poll() is not None or time.time() > until_s:
                    raise RuntimeError(f"the service did not start: {log.read_text()}")
                time.sleep(0.2)
            yield service
        finally:
            process.terminate()
