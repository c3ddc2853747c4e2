"""The panels in Qt: a plain window, and rqt plugins."""
