"""Language models as a second opinion: a hosted LLM, tuned adapters, and the cascade over both."""
