"""What runs in the background: the queues' tasks, and the clock's chores."""
