"""An operator's seat, console, modes of help and screen, free of any toolkit."""
