"""From what was observed, and what people said of it, to the verdict, the grades and their reasons."""
