"""Whether a later sentence outdates an earlier one, by one fitted scorer that needs no parser."""
