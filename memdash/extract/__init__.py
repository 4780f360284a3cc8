"""Facts from English sentences, by rules."""

from memdash.extract.rules import RuleExtractor

__all__ = ["RuleExtractor"]
