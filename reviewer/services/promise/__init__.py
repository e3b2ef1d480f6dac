"""What keeps approval within its certificate: switches, audits and the pause."""
