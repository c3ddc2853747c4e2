"""Simulated operators. They know and do only what a seat lets anybody know and do."""
