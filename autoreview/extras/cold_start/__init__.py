"""Starting without labels: a simulator of spoken values, and the tagger that it trains."""
