"""The daily counts, and the figures made from them."""
