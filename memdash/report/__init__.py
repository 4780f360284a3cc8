"""A Run as tables, charts, findings and the memo."""
