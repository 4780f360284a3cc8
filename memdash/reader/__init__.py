"""The default reader: the same rules for every memory, and no language model."""

from memdash.reader.reader import RuleReader

__all__ = ["RuleReader"]
