"""Results on their way out: the feed, webhooks and exports."""
