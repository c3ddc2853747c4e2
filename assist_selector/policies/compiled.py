"""Steps that numba turns into machine code. Each is written once, and also runs as plain Python.

A step loops over numbers and makes arrays with `np.zeros`, and nothing more: array expressions and
assignments to slices each take numba seconds to compile. It takes logarithms and the like from
`math`, so that both ways of running it give the same bits.

The first call of a step waits for the machine code, which set-up has left in the user's cache. A
process that must not wait calls `load_in_background`, and its steps run as Python until then.
"""

import atexit
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from functools import wraps
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np

from assist_common.cache import named_after
from assist_common.terminal import say

# What a step's arguments may be, beside numbers and tuples of these. Arrays are contiguous.
Ints = Annotated[Any, "int64", 1]
Floats1 = Annotated[Any, "float64", 1]
Floats2 = Annotated[Any, "float64", 2]
Floats3 = Annotated[Any, "float64", 3]
Floats4 = Annotated[Any, "float64", 4]

F = TypeVar("F", bound=Callable[..., Any])
_HOME = "assist_selector.policies.adaptive.policy"  # Importing it defines every step.
_FILL_CACHE = f"import sys, {__name__} as compiled; compiled.fill_cache(sys.argv[1])"
_STAMP = ".complete"
_steps: list[Any] = []
_helpers: list[Any] = []
_dispatchers: list[Any] = []  # They own the machine code.


def step(function: F) -> F:
    """For a function that Python calls. It is compiled for its annotations, and trusts them:
    looking at each argument would take longer than most steps do."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        return (_loader.code.get(function) or _loader.choose(function))(*arguments)

    _steps.append(function)
    return cast(F, call)


def helper(function: F) -> F:
    """For a function that steps call."""
    _helpers.append(function)
    return function


def lanes(count: int) -> Iterable[Any]:
    """`range`, for places that are independent: Python takes them all in one slice."""
    return (slice(count),)


class _Loader:
    def __init__(self) -> None:
        self.code: dict[Any, Any] = {}
        self._thread: threading.Thread | None = None
        self._compiler: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._leaving = False

    def choose(self, function: Any) -> Any:
        if self._thread is None:
            self.load()
        return self.code.get(function, function)

    def load(self) -> None:
        """Wait for the machine code. Call it before forking, or each worker loads its own."""
        self.load_in_background()
        if self._thread:
            self._thread.join()

    def load_in_background(self) -> None:
        with self._lock:
            if self._thread is None:
                import_module(_HOME)
                self._thread = threading.Thread(target=self._load, name="compiled", daemon=True)
                self._thread.start()
                atexit.register(self._leave)

    def _load(self) -> None:
        folder = None
        try:
            folder = _folder()
            if not (folder / _STAMP).exists():
                self._compile(folder)
            if not self._leaving:
                self.code = _machine_code(folder)
        except Exception as error:  # numba has errors of its own, and unpickling raises anything.
            if not self._leaving:
                say(f"policy adaptive runs uncompiled, and far slower: {error!s:.300}")
                if folder and (folder / _STAMP).exists():
                    shutil.rmtree(folder, ignore_errors=True)

    def _compile(self, folder: Path) -> None:
        """In another process, since compiling holds the interpreter and keeps its memory."""
        with self._lock:
            if self._leaving:
                return
            say("compiling policy adaptive (once)")
            self._compiler = compiler = subprocess.Popen(
                [sys.executable, "-c", _FILL_CACHE, folder],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
        complaint = compiler.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
        if compiler.returncode == -signal.SIGINT:  # Ctrl-C, which we have had too.
            self._leaving = True
        elif compiler.returncode:
            raise ChildProcessError(complaint or f"the compiler ended with {compiler.returncode}")

    def _leave(self) -> None:
        """A thread that is inside LLVM while the interpreter ends could crash it."""
        with self._lock:
            self._leaving = True
            if self._compiler:
                self._compiler.kill()
        self.load()


_loader = _Loader()
load, load_in_background = _loader.load, _loader.load_in_background


def _folder() -> Path:
    """numba notices a change only in a step's own file, so the name depends on them all."""
    import numba

    sources = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.rglob("*.py"))]
    folder = named_after("compiled", str(sys.version_info[:2]), numba.__version__, *sources)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        say(f"cannot write to {folder}; set ASSIST_CACHE to a writable folder to compile only once")
        folder = Path(tempfile.mkdtemp(prefix="assist-compiled-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def _machine_code(folder: Path) -> dict[Any, Any]:
    """numba caches a function beside its file, so each is said to be in a copy, in `folder`."""
    import numba

    def moved(function: Any) -> FunctionType:
        copy = folder / f"{function.__module__}.py"
        if not copy.exists():
            shutil.copyfile(function.__code__.co_filename, copy)
        names = namespaces.setdefault(copy, dict(function.__globals__))
        return FunctionType(function.__code__.replace(co_filename=str(copy)), names)

    namespaces: dict[Path, dict[str, Any]] = {}
    steps = {each: moved(each) for each in _steps}
    stand_ins: dict[int, Any] = {id(lanes): range}
    stand_ins |= {id(each): numba.njit(error_model="numpy")(moved(each)) for each in _helpers}
    for names in namespaces.values():
        names.update({name: stand_ins.get(id(each), each) for name, each in names.items()})
    code = {}
    for function, copy in steps.items():
        types = tuple(map(numba.typeof, _examples(function)))
        _dispatchers.append(numba.njit([types], cache=True, error_model="numpy")(copy))
        code[function] = _dispatchers[-1].get_overload(types)
    return code


def _examples(annotated: Any) -> list[Any]:
    """A value for each argument of a function, or field of a named tuple."""
    hints = get_type_hints(annotated, include_extras=True)
    return [_example(hint) for name, hint in hints.items() if name != "return"]


def _example(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        dtype, axes = hint.__metadata__
        return np.zeros((1,) * axes, dtype)
    if get_origin(hint) is tuple:
        return tuple(map(_example, get_args(hint)))
    return hint(*_examples(hint)) if issubclass(hint, tuple) else hint()


def fill_cache(where: str) -> None:
    import_module(_HOME)
    folder = Path(where)
    with (folder / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / _STAMP).exists():
            _machine_code(folder)
            (folder / _STAMP).touch()
