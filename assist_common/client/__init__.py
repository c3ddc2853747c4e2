"""A robot's end of the protocol."""
