"""Each test needs a process in which the machine code is not yet loaded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from assist_selector.policies import compiled

PROGRAM = """
import sys, time, psutil, numpy as np
from assist_selector.policies import compiled
from assist_selector.policies.base import Lesson, Situation
from assist_selector.policies.registry import make_policy
policy, rng = make_policy("adaptive"), np.random.default_rng(0)
assert "numba" not in sys.modules
{before}
for number in range(30):
    situation = Situation("ab"[number % 2], number % 3, {{n: {{"x": rng.random()}} for n in "abc"}})
    policy.learn(Lesson(situation, "abc"[number % 3], rng.random(), 1 + rng.random()))
print(policy.appraise(situation))
{after}
"""


def run(before="", after="", cache=None):
    return subprocess.run(
        [sys.executable, "-c", PROGRAM.format(before=before, after=after)],
        cwd=Path(compiled.__file__).parents[2],
        env=os.environ | ({"ASSIST_CACHE": str(cache)} if cache else {}),
        capture_output=True,
        text=True,
        check=True,
    )


@pytest.fixture(scope="module")
def answer():
    compiled.load()
    done = run(after="assert compiled._loader.code")
    assert not done.stderr
    return done.stdout


def test_a_selector_answers_while_the_compiler_works_and_leaves_none_behind(tmp_path, answer):
    wait = "while not psutil.Process().children(): time.sleep(0.01)"
    done = run(
        f"compiled.load_in_background()\n{wait}",
        "assert not compiled._loader.code; print(psutil.Process().children()[0].pid)",
        tmp_path,
    )
    appraisal, compiler = done.stdout.splitlines(keepends=True)
    assert appraisal == answer
    assert not psutil.pid_exists(int(compiler))
    assert "uncompiled" not in done.stderr


def test_without_numba_it_says_so_and_gives_the_same_answers(answer):
    done = run('sys.modules["numba"] = None')
    assert done.stdout == answer
    assert "runs uncompiled" in done.stderr


def test_a_damaged_cache_is_told_of_and_made_again_next_time(tmp_path, answer):
    folder = shutil.copytree(good := compiled._folder(), tmp_path / good.name)
    for path in folder.rglob("*.nb?"):
        path.write_bytes(path.read_bytes()[:20])
    done = run(cache=tmp_path)
    assert done.stdout == answer
    assert "runs uncompiled" in done.stderr
    assert not folder.exists()
