"""The simulated rover: its drive, arm, executive, frames and markers for RViz."""
