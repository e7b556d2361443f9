"""Scans in their setting: their structures, elements and inspections, and people's word on them."""
