"""Experiments on memories: the ladder, stress, scaling, position and the graph over time."""
