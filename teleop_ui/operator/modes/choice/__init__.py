"""Answering a robot with one of its choices."""
