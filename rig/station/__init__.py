"""The daemon's heart: it owns the hardware and the store."""
