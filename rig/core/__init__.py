"""Plain typed data and errors, shared by every layer."""
