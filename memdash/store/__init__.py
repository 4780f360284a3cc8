"""Saved runs and browsers' workspaces, in SQLite."""
