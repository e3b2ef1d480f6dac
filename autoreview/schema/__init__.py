"""What goes in and comes out: calls, forms, values, verdicts and certificates."""
