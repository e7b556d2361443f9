"""Damage and its look-alikes, painted over real photos as daylight shows them.

The renderer's slots are clean and the rig's light is even. In a photo all is ragged and half lost in the grain, so it
is painted in pixels. The numbers here are ranges of looks, and nothing is measured by them.
"""
