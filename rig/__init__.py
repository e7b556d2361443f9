"""Concrete Rig: cracks and spalls, found and measured under five lights."""
