"""A number with its noun."""


def counted(count: int, noun: str) -> str:
    """Such as "1 turn" or "1,200 turns"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
