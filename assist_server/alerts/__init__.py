"""Tells the supervisor, and a webhook, of robots that get no help."""
