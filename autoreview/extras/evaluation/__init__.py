"""Compares a model with the baselines of the Auto Review paper, on labelled calls."""
