"""A running agent's messages in, and the request that was scored out."""
