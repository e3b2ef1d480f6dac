"""A language model behind any OpenAI-compatible server. Nothing is sent until one is configured."""
