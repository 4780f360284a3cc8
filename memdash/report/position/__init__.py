"""Where in each prompt the evidence sits."""
