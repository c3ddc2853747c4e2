"""Picking a sample off the ground with the rover's arm, and putting it in the bin."""
