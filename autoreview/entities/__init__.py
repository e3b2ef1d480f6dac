"""The public names of `extras/cold_start/`, as the manual gives them to programs."""
