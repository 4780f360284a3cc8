"""Tries set-ups on conversations: one pass that scores and bills, on workers, with a cache."""
