import json
import math
import struct
from dataclasses import dataclass, is_dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.typing import NDArray

from assist_common import records, standard
from assist_common.link.codec import FormatError, decode, encode
from assist_common.packed import Packed
from assist_common.pose import Pose
from assist_common.records import HelpRequest, Stop, Ticket
from assist_common.states import Cause


def raw(fields, blobs=b""):
    text = json.dumps(fields).encode()
    return struct.pack("!I", len(text)) + text + blobs


@pytest.mark.parametrize(
    "kind",
    [k for k in vars(records).values() if is_dataclass(k) and k is not Ticket]
    + [Pose, standard.Imu, standard.Diagnostics],
)
def test_every_record_can_be_read(kind):
    assert decode(kind, encode(kind())) == kind()


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text(), st.binary(), st.lists(st.floats(allow_nan=False)), st.integers(0, 2**64 - 1))
def test_a_record_comes_back_as_it_was(text, picture, goal, lease):
    request = HelpRequest(reason=text, picture=picture, goal=tuple(goal), scores_later=True)
    board = records.Board(tickets=(Ticket(request=request, lease_id=lease),) * 2)
    assert decode(records.Board, encode(board)) == board


@dataclass(frozen=True, eq=False)
class Odd:
    ranges: NDArray[np.float32]
    place: complex | None = 0j


def test_arrays_enums_and_numbers_that_are_not_finite():
    odd = decode(Odd, encode(Odd(np.array([1.5, math.inf]), 1 + 2j)))
    assert (odd.ranges.tolist(), odd.place) == ([1.5, math.inf], 1 + 2j)
    assert decode(Odd, encode(Odd(np.zeros(0), None))).place is None
    assert decode(Stop, encode(Stop(cause=Cause.ON_SITE))).cause == "on_site"
    assert decode(Pose, encode(Pose(x_m=np.float32(2), y_m=3))) == Pose(x_m=2.0, y_m=3.0)
    assert decode(Packed, encode(Packed(1.0, b"abc"))).data == b"abc"


def test_a_field_of_a_later_release_is_passed_over():
    data = raw({"sound": [0, 2], "picture": [2, 3], "id": "a"}, b"12345")
    assert decode(HelpRequest, data) == HelpRequest(id="a", picture=b"345")


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\0\0\0\5{}x",
        raw([]),
        raw({"id": 5}),
        raw({"id": "\ud800"}),
        raw({"difficulty": "1"}),
        raw({"difficulty": 10**400}),
        raw({"goal": "12"}),
        raw({"scores_later": 1}),
        raw({"picture": [0, 4]}, b"abc"),
        raw({"picture": [0, -1]}, b"abc"),
        struct.pack("!I", 10**5) + b"[" * 10**5,
    ],
    ids=range(12),
)
def test_damaged_bytes_are_refused(data):
    with pytest.raises(FormatError):
        decode(HelpRequest, data)
