"""Widths, relief and spall depth, each with its uncertainty."""
