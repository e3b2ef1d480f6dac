"""Scoring candidates, and certifying which scores may be approved."""
