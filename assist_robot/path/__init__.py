"""The robot's side of the path mode: what it refuses, how it steers, and when it gives up."""
