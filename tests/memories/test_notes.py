from datetime import datetime

import pytest

from memdash.core import Fact, ItemError, Turn
from memdash.memories.notes import NOTES_A_FILE, NotesMemory
from memdash.memories.options import MemoryOptions


def notes(*texts, **options):
    memory = NotesMemory(MemoryOptions(**options))
    for number, text in enumerate(texts, 1):
        memory.observe(Turn(number, "Ann" if number % 2 else "Bo", text))
    return memory


def recalled(memory, question):
    return [snippet.sources[0] for snippet in memory.recall(question)]


def filed(memory):
    return {file.topic: [note.turn.number for note in file.notes] for file in memory.files}


def test_notes_are_filed_by_topic_and_chatter_is_not():
    memory = notes(
        "Quillfish uses MySQL.",
        "It runs in north-2.",
        "Sounds good.",
        "RateLimiter is owned by Team Rush.",
        "The rate limiter depends on Redis.",
    )
    assert filed(memory) == {"Quillfish": [1, 2], "RateLimiter": [4, 5]}


def test_a_full_file_is_continued():
    memory = notes(*(f"Quillfish depends on lib-{n}." for n in range(NOTES_A_FILE + 1)))
    assert [len(file.notes) for file in memory.files] == [NOTES_A_FILE, 1]


def test_a_corrected_note_is_read_only_for_the_past():
    memory = notes("Quillfish uses MySQL.", "Quillfish now uses Postgres.")
    assert recalled(memory, "What does Quillfish use?") == [2]
    assert 1 in recalled(memory, "What did Quillfish use before?")
    assert memory.retired_turns() == {1: 2}


def test_a_correction_spares_the_rest_of_the_note():
    memory = notes(
        "Quillfish uses MySQL. Larkspur is owned by Team Rush.", "Quillfish now uses Postgres."
    )
    assert memory.contents()[0].text == "Ann: Larkspur is owned by Team Rush."


def test_an_addition_corrects_nothing():
    memory = notes("Quillfish depends on Redis.", "Quillfish depends on Kafka.")
    assert sorted(recalled(memory, "What does Quillfish depend on?")) == [1, 2]


def test_a_backfilled_note_is_crossed_out_on_arrival():
    memory = notes()
    memory.observe(Turn(1, "Ann", "The lead is Team Rush.", datetime(2026, 6, 1)))
    memory.observe(Turn(2, "Ann", "The lead is Team Sedge.", datetime(2026, 3, 1)))
    assert recalled(memory, "Who is the lead?") == [1]


def test_notes_carry_over_between_sessions():
    memory = notes()
    memory.observe(Turn(1, "Ann", "Quillfish uses MySQL.", session="monday"))
    memory.observe(Turn(2, "Ann", "Quillfish runs in north-2.", session="friday"))
    assert filed(memory) == {"Quillfish": [1, 2]}
    assert recalled(memory, "Is MySQL in use?")[0] == 1


def test_a_name_in_the_best_note_leads_to_its_file():
    memory = notes(
        "Redis is owned by Team Rush.", "Kafka runs in west-4.", "Quillfish depends on Redis."
    )
    assert recalled(memory, "Whom do I page for Quillfish?") == [3, 1]


def test_a_bare_reply_is_found_by_its_question():
    memory = notes("Where shall we hold the offsite?", "Somewhere near Lisbon.")
    assert 2 in recalled(memory, "Where is the offsite?")


def test_embeddings_find_a_note_in_other_words(embedder):
    said = "My physician is Dr Okafor.", "Quillfish uses MySQL.", "Kafka runs in west-4."
    assert recalled(notes(*said), "Which doctor?") == []
    assert recalled(notes(*said, embedder=embedder), "Which doctor?")[0] == 1


class Extractor:
    def extract(self, turn):
        if "Quillfish" in turn.text:
            raise ItemError("refused")
        return [Fact("Heron", "COLOUR", turn.text, turn.number)]


def test_a_model_extracts_and_the_rules_stand_in_when_it_fails():
    memory = notes("teal", extractor=Extractor())
    with pytest.raises(ItemError):
        memory.observe(Turn(2, "Ann", "Quillfish uses MySQL."))
    assert filed(memory) == {"Heron": [1], "Quillfish": [2]}


@pytest.mark.parametrize(
    "routine", ["Booked the Brill courier for order {}.", "Book a courier for {}."]
)
def test_a_standing_rule_is_not_buried_by_the_routine_that_it_governs(routine):
    rule = "Never book the Halden courier again: the last three pallets arrived crushed."
    memory = notes(
        rule, "Always water the ferns on Fridays.", *map(routine.format, range(4000, 4300))
    )
    assert recalled(memory, "Which courier should I book?")[0] == 1
    assert 2 not in recalled(memory, "Which courier should I book?")[:50]
    assert recalled(memory, "Which courier took 4123?")[0] == 126
