"""The recording as a source of evidence. `recordings` and `conformer` need the `audio` extra."""
