"""Lays facts, questions and chatter out as one conversation."""

from dataclasses import replace
from random import Random

from memdash.conversation.model import FactLabel, Query, Scenario
from memdash.core import Turn
from memdash.questions.generator import noise
from memdash.questions.generator.questions import Examiner
from memdash.questions.generator.settings import Settings
from memdash.questions.generator.theme import THEMES, common_phrases, load_theme
from memdash.questions.generator.world import World

_LEAD_IN_SHARE = 0.25


def generate(settings: Settings) -> Scenario:
    """Settings that differ only in noise give the same facts and questions at the same turns."""
    theme = load_theme(THEMES[settings.seed % len(THEMES)])
    story, chatter = Random(f"story {settings.seed}"), Random(f"chatter {settings.seed}")
    world = World(theme, settings.update_rate, story)
    examiner = Examiner(world, settings.hops, story)
    question_turns, fact_turns = _lay_out(settings, story)
    entries: list[Turn | Query] = []
    labels: list[FactLabel] = []
    for number in range(1, settings.turns + 1):
        speaker = story.choice(theme.speakers)
        if number in question_turns and (query := examiner.ask(number)):
            entries.append(replace(query, speaker=speaker))
            continue
        if number in fact_turns:
            text, label = world.next_fact(number)
            labels.append(label)
            if story.random() < _LEAD_IN_SHARE:
                text = f"{story.choice(common_phrases()['lead_ins'])} {text}"
        elif chatter.random() < settings.noise:
            text = noise.topical(world, chatter)
        else:
            text = noise.generic(chatter)
        entries.append(Turn(number, speaker, text))
    description = (
        f"{theme.description} Generated from seed {settings.seed}; "
        f"{settings.noise:.0%} of the chatter is topical."
    )
    return Scenario(
        settings.name, tuple(entries), tuple(labels), description, collection="generated"
    )


def _lay_out(settings: Settings, random: Random) -> tuple[set[int], set[int]]:
    """Questions wait for the last two thirds. The first turn is a fact, for noise to draw on."""
    last = settings.turns
    questions = set(random.sample(range(last // 3 + 1, last + 1), settings.question_count))
    free = [number for number in range(2, last + 1) if number not in questions]
    fact_count = max(1, round(settings.fact_share * (len(free) + 1)))
    return questions, {1, *random.sample(free, fact_count - 1)}
