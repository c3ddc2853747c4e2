"""A robot's arm, as its control router guards and moves it."""
