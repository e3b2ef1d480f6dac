"""Calls, recordings and field definitions on their way in."""
