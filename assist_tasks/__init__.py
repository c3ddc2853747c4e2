"""The Task protocol, its registry, and one folder for each task type."""
