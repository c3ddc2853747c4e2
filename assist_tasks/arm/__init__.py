"""What all tasks of the arm share: place the tool on a plane, then pull the trigger."""
