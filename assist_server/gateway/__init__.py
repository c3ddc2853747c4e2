"""Where robots' agents join the service."""
