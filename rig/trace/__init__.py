"""Path voting: from a darkness map to centre lines."""
