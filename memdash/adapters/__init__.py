"""A memory inside an agent framework. Each module needs the extra of its framework's name."""
