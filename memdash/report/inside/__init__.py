"""What a memory holds at one turn."""
