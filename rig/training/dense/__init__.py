"""Teaching the networks that draw maps: an example becomes a sample, a sample a view, and a view a lesson."""
