"""Conversations with their labels: reading, writing, importing and generating them."""
