"""Scans set beside one another: each defect once, how it has changed, and how much of an element it takes up."""
