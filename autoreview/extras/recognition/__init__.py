"""Recognition errors: which words to doubt, which errors matter, and how much meaning survives."""
