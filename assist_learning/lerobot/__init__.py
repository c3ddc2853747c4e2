"""Episodes as a LeRobot v3.0 data set, written without LeRobot."""
