"""Bills in words, rows and charts."""
