"""Pictures and files derived from a scan."""
