"""Other people's memories, and the guard around them."""
