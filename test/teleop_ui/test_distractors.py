import itertools
import math
import re
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assist_study.codebook import EVENT_KINDS
from teleop_ui.operator import distractors as d
from teleop_ui.operator.distractors import Distractors


def test_gaps_are_exponential_at_the_rate():
    arrivals = d.Arrivals(Random(1))
    times = [n * 0.05 for n in range(200_000) for _ in range(arrivals.count(0.1, 0.05))]
    assert stats.kstest(np.diff(times), "expon", args=(0, 10)).pvalue > 0.01


def test_a_message_can_be_classified_from_its_words():
    inbox = d.Inbox(Random(2))
    for _ in range(300):
        inbox.step(1.0, 0.5)
        while inbox.waiting:
            value, limit = map(int, re.findall(r"is (\d+)", inbox.waiting[0].text))
            inbox.classify(high=value > limit)
    assert inbox.right > 100
    assert inbox.wrong == inbox.missed == 0


def test_ignored_messages_are_missed_and_never_pile_up():
    inbox = d.Inbox(Random(3))
    for _ in range(100):
        inbox.step(1.0, 1.0)
    assert len(inbox.waiting) == d.MAX_MESSAGES
    inbox.step(0.0, d.MESSAGE_LIFE_S)
    assert not inbox.waiting
    assert inbox.missed > 70


@pytest.mark.parametrize("leak", d.LEAKS)
def test_the_pumps_can_raise_hold_and_lower_the_level_at_any_leak(leak):
    tank = d.Tank(Random(0))
    tank.leak = leak
    signs = set()
    for tank.running in itertools.product((False, True), repeat=len(d.PUMP_FLOWS)):
        signs.add(np.sign(tank.flow))
    assert signs == {-1, 0, 1}


def test_a_failed_pump_cannot_be_started_until_it_is_repaired():
    tank = d.Tank(Random(4))
    tank.toggle(0)
    while tank.running[0]:
        tank.step(1.0, 0.1)
    tank.toggle(0)
    assert not tank.running[0]
    tank.step(0.0, d.PUMP_REPAIR_S)
    tank.toggle(0)
    assert tank.running[0]


def test_demand_rises_as_an_exponential_while_a_task_waits():
    tasks = d.Distractors(Random(5))
    tasks.step(0.0, 1e-9, 0.0)
    tasks.tank.leak = 1
    for _ in range(600):
        tasks.step(0.0, 1e-9, 0.05)
    assert tasks.workload == pytest.approx(1 - math.exp(-30 / d.MEMORY_S))
    assert (tasks.inbox, tasks.attention) == (None, 0.0)


@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats(allow_nan=False)), max_size=30))
def test_any_rates_and_steps_give_demands_from_0_to_1(steps):
    tasks = d.Distractors(Random(6))
    for step in steps:
        tasks.step(*step)
        assert 0 <= tasks.attention <= 1
        assert 0 <= tasks.workload <= 1


def test_every_message_and_excursion_is_reported_with_its_end():
    tasks, rng, events = Distractors(Random(3)), Random(4), []
    for _ in range(4000):
        events += tasks.step(0.2, 0.1, 0.1)
        if rng.random() < 0.015:
            tasks.inbox.classify(high=True)
    inbox = tasks.inbox
    events += tasks.step(0, 0, 0.1)
    count = Counter(event.kind for event in events)
    ends = [count[f"message_{how}"] for how in ("right", "wrong", "missed", "dropped")]
    assert ends[:3] == [inbox.right, inbox.wrong, inbox.missed] and min(ends[:3]) > 0
    assert sum(ends) == count["message_high"] + count["message_low"]
    assert count["tank_out"] == count["tank_back"] + count["tank_dropped"] > 0
    assert all(0 <= each.value <= 20 for each in events if each.kind == "message_right")
    assert not [kind for kind in count if kind not in EVENT_KINDS]
