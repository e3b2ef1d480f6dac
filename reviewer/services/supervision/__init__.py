"""What supervisors and admins are told: alerts, the set-up guide and reports."""
