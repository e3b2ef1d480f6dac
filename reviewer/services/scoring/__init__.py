"""The models: training them, running the active one, and retiring them."""
