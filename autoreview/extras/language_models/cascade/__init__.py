"""Language models as a second stage, for the fields where the fast path is unsure."""
