"""The camera and the lights, as the rest of the program sees them."""
