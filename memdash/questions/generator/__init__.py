"""Seeded conversations with known answers, as long and as noisy as a test needs."""

from memdash.questions.generator.conversation import generate
from memdash.questions.generator.settings import NOISE_LEVELS, Settings

__all__ = ["NOISE_LEVELS", "Settings", "generate"]
