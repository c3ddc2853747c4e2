"""`assist doctor --robot`: listens to a robot, and says what it lacks."""
