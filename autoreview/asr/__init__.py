"""The public names of `extras/recognition/`, as the manual gives them to programs."""
