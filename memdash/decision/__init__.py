"""Chooses the cheapest set-up that is good enough."""
