"""A form applied to one call: the values that it has room for, and the rules that they break."""
