"""Search indexes that the memories share."""
