"""What the supervisor sees and orders, free of any toolkit."""
