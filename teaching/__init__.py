"""Builds the reader that ships in `autoreview/link/weights`, from the labelled calls in `corpus/`."""
