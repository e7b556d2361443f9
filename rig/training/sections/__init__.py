"""Teaching the network that reads cross-sections: invent one, light it, photograph it, and fit."""
