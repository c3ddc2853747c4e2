"""Stops as stored facts. docs/stops.md has the rules."""
