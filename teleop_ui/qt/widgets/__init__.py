"""The Qt widgets. They draw the state they are given, and emit intents."""
