"""Cameras as compressed video: the codecs, the rate on a link, and both ends of a robot's."""
