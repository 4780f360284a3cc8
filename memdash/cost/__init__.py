"""Prices, prefix caching and bills."""
