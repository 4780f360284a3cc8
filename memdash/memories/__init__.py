"""The memory architectures, one file or folder each."""
