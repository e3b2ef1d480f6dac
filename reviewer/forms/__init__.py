"""What the pages take from people, and how it is checked."""
