"""Gateways on other machines, which share a service's bus over NATS."""
