"""The int8 models, which say where to look."""
