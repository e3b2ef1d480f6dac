"""Keeping and forgetting: backups, erasure and the retention period."""
