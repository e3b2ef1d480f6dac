"""The rules and their transactions, shared by views, jobs and commands."""
