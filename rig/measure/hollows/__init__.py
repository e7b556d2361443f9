"""The steps of `rig.measure.spalls`: survey the frame, sound each suspect zone, and tell broken from formed."""
