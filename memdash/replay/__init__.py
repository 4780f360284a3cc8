"""Builds the request that each set-up would send at each step of a conversation."""
