"""Makes tests: from a log, from statements in a chat, or from a seed."""
