"""Training sets, and the fitting and quantising of models."""
