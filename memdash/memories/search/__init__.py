"""The memories that search the turns, by keywords or by meaning."""
