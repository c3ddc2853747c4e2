"""The released name of the robot's client."""

from assist_common.client.help_client import HelpClient

__all__ = ["HelpClient"]
