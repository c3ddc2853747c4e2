"""Bags in the format of rosbag2: writing, rotating, reading and upgrading them without it."""
