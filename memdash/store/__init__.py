"""Saved runs in SQLite."""
