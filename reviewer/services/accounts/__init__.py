"""Who may come in: people's logins, and other systems' tokens."""
