"""The variables by which a launch stays on its machine. test/live tries them on a network."""

from xml.etree import ElementTree

import pytest

from assist_bringup.launching.dds import dds_environment
from assist_common.errors import InputError

OWN = {
    "FASTRTPS_DEFAULT_PROFILES_FILE": "/own.xml",
    "CYCLONEDDS_URI": "file:///own.xml",
    "ROS_DISCOVERY_SERVER": "192.0.2.1:11811",
    "GAZEBO_MASTER_URI": "http://192.0.2.1:11400",
}


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    monkeypatch.setattr("os.environ", variables := {})
    return variables


@pytest.mark.parametrize(("release", "file"), [("humble", "local_humble"), ("jazzy", "local")])
def test_no_variable_of_the_users_opens_a_launch(environment, release, file):
    environment |= {**OWN, "ROS_DISTRO": release, "ROS_DOMAIN_ID": "2"}
    ours = dds_environment({})
    assert ours["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith(f"/{file}.xml")
    profile = ElementTree.parse(ours["FASTRTPS_DEFAULT_PROFILES_FILE"])
    assert profile.findtext(".//{*}leaseAnnouncement/{*}nanosec") == "500000000"
    cyclone = ElementTree.fromstring(ours["CYCLONEDDS_URI"])
    assert cyclone.findtext(".//MulticastTimeToLive") == "0"
    assert cyclone.find(".//Peer").get("address") == "239.255.0.1:7900"
    assert ours["GAZEBO_MASTER_URI"] == "http://127.0.0.1:11400"
    assert (ours["ROS_DISCOVERY_SERVER"], ours["GAZEBO_IP_WHITE_LIST"]) == ("", "127.0.0.1")


def test_on_the_network_greetings_are_quick_unless_the_user_has_settings(environment):
    ours = dds_environment({"network": "True"})
    assert ours["FASTRTPS_DEFAULT_PROFILES_FILE"].endswith("/network.xml")
    assert ElementTree.fromstring(ours["CYCLONEDDS_URI"]).findtext(".//SPDPInterval") == "500ms"
    environment |= OWN
    assert dds_environment({"network": "true"}).items() <= OWN.items()


@pytest.mark.parametrize(
    ("network", "variables", "cause"),
    [
        ("perhaps", {}, "network"),
        ("true", {"ROS_LOCALHOST_ONLY": "1"}, "unset the variable"),
        ("false", {"RMW_IMPLEMENTATION": "rmw_zenoh_cpp"}, "cannot be kept to this machine"),
        ("false", {"ROS_DOMAIN_ID": "seven"}, "whole number"),
    ],
)
def test_what_cannot_be_done_is_refused(environment, network, variables, cause):
    environment |= variables
    with pytest.raises(InputError, match=cause):
        dds_environment({"network": network})
