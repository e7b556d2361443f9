"""Meter, plan and take the frames of one scan."""
