"""What the Overview teaches with: a worked example, the ladder and the trade-offs."""
