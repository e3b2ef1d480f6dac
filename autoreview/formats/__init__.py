"""Files into calls."""
