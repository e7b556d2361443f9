"""The daemon's heart: the way of a scan, and who owns the hardware."""
