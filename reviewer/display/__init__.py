"""Turns stored evidence into what the review screen shows. No queries, and never a score."""
