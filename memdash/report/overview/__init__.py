"""What the Overview teaches with: a worked example, the ladder's chart and the trade-offs."""
