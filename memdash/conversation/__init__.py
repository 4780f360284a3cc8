"""Conversations with their labels: the scenario file, editing and joining."""
