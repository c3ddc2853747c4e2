"""Moved to assist_common."""

from assist_common.readers import *  # noqa: F403
