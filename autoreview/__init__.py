"""The engine: calls and field definitions in, verdicts out. It never imports Django."""
