"""Answering a robot with a point on its map."""
