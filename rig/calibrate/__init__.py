"""Calibration routines, each written once as steps that the terminal and the page both drive."""
