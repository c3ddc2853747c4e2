"""Where `assist_server.period` was, until its last importers have followed it."""

from assist_server.period import is_date, local_time, parse_period

__all__ = ["is_date", "local_time", "parse_period"]
