"""The reviewers' queue, and what they can do to a value."""
