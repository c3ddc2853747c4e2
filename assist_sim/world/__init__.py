"""What the simulators are given, and how a rover moves in it."""
