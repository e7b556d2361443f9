"""Pixels in, pixels out: files, raw development, lens, contrast."""
