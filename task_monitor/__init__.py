"""Detects failed subtasks, asks for help, and scores recoveries."""
