import json

import pytest

from memdash.core import Fact, ItemError, Lesson, Turn
from memdash.llm.messages import Reply
from memdash.llm.meter import Meter
from memdash.llm.roles import ModelExtractor, ModelReader, ModelReflector


def replying(document, asked=None):
    def model(request):
        if asked is not None:
            asked.append(request.instructions + request.content)
        return Reply(json.dumps(document))

    return model


@pytest.mark.parametrize(
    ("values", "answer"), [([], None), ([" "], None), (["A", "A"], "A"), (["A", "B"], ("A", "B"))]
)
def test_the_reader_gives_none_one_or_several(values, answer):
    assert ModelReader(replying({"answer": values}), Meter()).read("Q?", ["line"], []) == answer


def test_the_reader_is_not_shown_the_options_and_does_not_guess_without_context():
    reader = ModelReader(replying({"answer": ["A"]}, asked := []), Meter())
    assert reader.read("Q?", [], ["Quillfish"]) is None
    reader.read("Q?", ["line"], ["Quillfish"])
    assert len(asked) == 1 and "Quillfish" not in asked[0]


def test_the_extractor_tidies_predicates_and_drops_half_facts():
    facts = [
        {"subject": "A", "predicate": predicate, "object": value, "negated": True}
        for predicate, value in [("dependsOn", "B"), ("depends on", "B"), ("?", "B"), ("IS", " ")]
    ]
    found = ModelExtractor(replying({"facts": facts}), Meter()).extract(Turn(4, "Ana", "Not B."))
    assert found == (Fact("A", "DEPENDS_ON", "B", 4, negated=True, sentence="Not B."),)


def test_the_extractor_sees_two_earlier_turns_even_ones_that_failed():
    asked = []

    def failing(request):
        asked.append(request.content)
        return Reply(problem="refused")

    extractor = ModelExtractor(failing, Meter())
    for number, text in enumerate(["one", "two", "three", "four"], 1):
        with pytest.raises(ItemError):
            extractor.extract(Turn(number, "Ana", text))
    assert "one" not in asked[-1] and "Ana: two\nAna: three" in asked[-1]


def test_the_reflector_cannot_invent_episodes_or_rules():
    lessons = [
        {"text": "Real", "reason": "r", "episodes": [9, 3, 3], "replaces": "Old"},
        {"text": "Unknown rule", "reason": "r", "episodes": [3], "replaces": "Never held"},
        {"text": "Unsupported", "reason": "r", "episodes": [9], "replaces": None},
    ]
    reflector = ModelReflector(replying({"lessons": lessons, "gaps": ["Why?"]}), Meter())
    reflection = reflector.reflect([Turn(3, "Agent", "Tried it.")], ["Old"])
    assert reflection.lessons == (
        Lesson("Real", "r", (3,), "Old"),
        Lesson("Unknown rule", "r", (3,)),
    )
    assert reflection.gaps == ("Why?",)
