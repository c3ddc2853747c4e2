import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from assist_common.arm.kinematics import Chain, matrix_of, seven_of
from assist_common.errors import InputError


def urdf(*joints):
    links = "".join(f'<link name="l{n}"/>' for n in range(len(joints) + 1))
    between = "".join(
        f'<joint name="j{n}" type="{kind}"><parent link="l{n}"/><child link="l{n + 1}"/>{rest}'
        "</joint>"
        for n, (kind, rest) in enumerate(joints)
    )
    return f"<robot>{links}{between}</robot>"


def test_two_links_in_a_plane_reach_where_the_cosines_say():
    chain = Chain(
        urdf(
            ("revolute", '<axis xyz="0 0 2"/><limit lower="-1" upper="2"/>'),
            ("continuous", '<origin xyz="0.5 0 0"/><axis xyz="0 0 1"/>'),
            ("fixed", '<origin xyz="0.3 0 0"/>'),
        ),
        "l0",
        "l3",
    )
    end = 0.5 * np.exp(0.4j) + 0.3 * np.exp(1.1j)
    assert seven_of(chain.pose([0.4, 0.7])) == pytest.approx(
        (end.real, end.imag, 0, 0, 0, np.sin(0.55), np.cos(0.55))
    )
    assert [(j.lower, j.upper) for j in chain.joints] == [(-1, 2), (-np.inf, np.inf)]


@pytest.mark.parametrize("seed", range(10))
def test_the_jacobian_is_the_slope_of_the_pose(seed):
    rng = np.random.default_rng(seed)

    def three():
        return " ".join(map(str, rng.normal(size=3)))

    kinds = ["revolute", *rng.choice(["revolute", "prismatic", "fixed"], 6)]
    rest = '<origin xyz="{}" rpy="{}"/><axis xyz="{}"/>'
    chain = Chain(urdf(*((k, rest.format(three(), three(), three())) for k in kinds)), "l0", "l7")
    at, speeds = rng.normal(size=(2, len(chain.names)))
    before, after = chain.pose(at), chain.pose(at + 1e-6 * speeds)
    turned = Rotation.from_matrix(after[:3, :3] @ before[:3, :3].T).as_rotvec()
    slope = np.hstack([after[:3, 3] - before[:3, 3], turned]) / 1e-6
    assert chain.jacobian(at) @ speeds == pytest.approx(slope, abs=1e-3)
    assert matrix_of(seven_of(before)) == pytest.approx(before)


@pytest.mark.parametrize(
    ("text", "base", "tip", "message"),
    [
        ("<robot>", "l0", "l1", "no XML"),
        (urdf(("fixed", "")), "l0", "tool", "no link 'tool'"),
        (urdf(("fixed", "")), "l1", "l0", "does not hang from l1"),
        (urdf(("floating", "")), "l0", "l1", "neither fixed"),
        (urdf(("fixed", '<origin xyz="0 nan 0"/>')), "l0", "l1", "origin xyz"),
        (urdf(("revolute", '<axis xyz="0 0 0"/>')), "l0", "l1", "no axis"),
    ],
)
def test_a_bad_description_is_refused(text, base, tip, message):
    with pytest.raises(InputError, match=message):
        Chain(text, base, tip)
