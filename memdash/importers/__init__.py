"""Reads the files that chat tools and agents write, as conversations."""
