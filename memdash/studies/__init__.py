"""Experiments on memories: the ladder, stress, scaling, overflow and the graph over time."""
