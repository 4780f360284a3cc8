"""The cheapest memory and budget that keep what the agent needs."""
