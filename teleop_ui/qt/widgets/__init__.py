"""The Qt widgets. They paint the parts of a screen, and report the input on them."""
