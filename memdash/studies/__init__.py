"""Experiments on memories: the ladder, stress, scaling and the graph over time."""
