"""Develop, detect, trace, measure and grade, joined in one place."""
