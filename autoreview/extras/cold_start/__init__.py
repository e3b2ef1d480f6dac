"""Starting without labels: a simulator of spoken values, and the tagger and ranking that it trains."""
