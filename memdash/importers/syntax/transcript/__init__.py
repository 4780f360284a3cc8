"""Conversations as plain text: typed, copied from a chat window, or exported by one."""
