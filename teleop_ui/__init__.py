"""The operator's and the supervisor's screens, their painters, and simulated operators."""
