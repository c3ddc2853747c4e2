"""Beats and breaths from raw waves: ECG, the pulse wave and breathing."""
