"""Making tests: from a log, from a question just asked, from suggestions, and in a table."""
