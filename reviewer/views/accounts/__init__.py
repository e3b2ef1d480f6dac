"""Logging in and out, and a person's own account. There is no sign-up."""
