"""One module for each format that memdash reads."""
