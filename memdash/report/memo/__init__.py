"""The memo: a recommendation under the user's constraints, as one HTML file."""
