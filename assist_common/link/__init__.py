"""The link between a robot's agent and a gateway: what both ends share."""
