"""An operator's seat and console, free of any toolkit."""
