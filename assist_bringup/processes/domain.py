"""Who can hear a run: its ROS domain and its transports."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager

from assist_common.errors import AssistError
from assist_common.resources import resource

LAST_DOMAIN = 232
# Their ports lie outside Linux's ephemeral range, and away from the low ids that users choose.
_PRIVATE_DOMAINS = (*range(215, 232), *range(101, 70, -1))


@contextmanager
def private_domain(first: int | None = None) -> Iterator[int]:
    """A domain that no other run on this machine holds. The kernel frees it however we end."""
    for domain in sorted(_PRIVATE_DOMAINS, key=lambda number: number != first):
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0assist-domain-{domain}")
            except OSError:
                continue
            yield domain
            return
    raise AssistError(f"{len(_PRIVATE_DOMAINS)} runs are going; end one, or give --domain N")


def domain_environment(domain: int, *, network: bool = False) -> dict[str, str]:
    """The variables that put a ROS process on `domain`, on loopback alone unless `network`."""
    profile = resource("config", "dds", "network.xml" if network else "local.xml")
    return {
        "ROS_DOMAIN_ID": str(domain),
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(profile),
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET" if network else "SYSTEM_DEFAULT",
    }
