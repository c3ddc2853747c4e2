"""The Mars rover's six-joint arm, and the things that are laid out for it."""
