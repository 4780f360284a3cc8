"""The conversation ranker: which passages bear on a message, by all that needs no graph."""
