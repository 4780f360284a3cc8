"""Marks requests against the labels: evidence, answers and their statistics."""
