"""Turns that answer no question: small talk, or talk that only looks like a fact."""

from random import Random

from memdash.questions.generator.theme import common_phrases
from memdash.questions.generator.world import World


def generic(random: Random) -> str:
    phrases = common_phrases()
    text = random.choice(phrases["small_talk"])
    return f"{text} {random.choice(phrases['asides'])}" if random.random() < 0.5 else text


def topical(world: World, random: Random) -> str:
    """The names and words of a real fact: in idle talk, a failed proposal or a near namesake."""
    slot = random.choice(world.slots)
    relation, subject = slot.relation, slot.subject
    stated = [value.text for value in slot.current + slot.stale]
    pool = relation.object.values or world.named[relation.object]
    other = next((name for _ in range(9) if (name := random.choice(pool)) not in stated), None)
    style = random.choice(("chatter", "question", "proposal", "namesake"))
    if other and style == "proposal":
        proposal = relation.proposal.format(s=subject, o=other)
        return random.choice(common_phrases()["proposals"]).format(proposal)
    if other and style == "namesake":
        namesake = random.choice(relation.subject.twins).format(subject)
        return random.choice(relation.says).format(s=namesake, o=other)
    if style == "question":
        question = random.choice(relation.asks).format(s=subject)
        return random.choice(common_phrases()["open_questions"]).format(question)
    return random.choice(relation.subject.chatter).format(s=subject)
