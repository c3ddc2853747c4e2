"""Wires seats, consoles and the overview to topics."""
