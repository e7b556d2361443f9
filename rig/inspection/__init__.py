"""Scans in their setting: the structures and elements that they show, people's word on them, and earlier visits."""
