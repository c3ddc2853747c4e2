"""The audit log, and what is written to it."""
