"""Compare memory architectures for LLM agents."""
