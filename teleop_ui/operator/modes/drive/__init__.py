"""Driving a robot by its cameras and its map."""
