"""How prompts and recall times grow with a conversation."""
