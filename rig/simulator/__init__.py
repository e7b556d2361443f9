"""Concrete with known truth, photographed by a camera that does not exist."""
