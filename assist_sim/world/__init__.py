"""What the simulators are given, and what their two bridges share."""
