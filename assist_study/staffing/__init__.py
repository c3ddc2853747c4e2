"""How many operators a fleet needs, from the real selector in simulated time."""
