"""What feeds the consoles: their subscriptions to the bus."""
