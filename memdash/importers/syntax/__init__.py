"""From bytes to records: archives, encodings, JSON, YAML, tables and transcripts."""
