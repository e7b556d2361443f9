"""What a rig keeps: scan folders and their index, and structures."""
