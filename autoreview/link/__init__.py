"""Which words of a call answer which field."""
