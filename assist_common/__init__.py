"""What every package shares: records, topics, the bus, stops, the mission model and errors."""

__version__ = "0.2.0"
