"""Spoken words into weighted candidate values: the grammars that the kinds read with."""
