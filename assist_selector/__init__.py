"""Chooses whom to ask and learns from it. Keeps offers, leases, stops and the journal."""
