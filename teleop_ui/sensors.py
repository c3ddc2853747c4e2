"""Moved to assist_common."""

from assist_common.sensors import *  # noqa: F403
