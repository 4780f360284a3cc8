"""Replaying conversations through memories, and scoring what comes back."""
