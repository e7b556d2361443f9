"""Scan folders, and the index that lists them."""
