"""The modes of help, one folder each. A new one needs only its entry in registry.py."""
