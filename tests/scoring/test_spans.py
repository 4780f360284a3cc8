import random

import pytest

from memdash.conversation.edit import Question, as_written, edited
from memdash.conversation.join import joined
from memdash.conversation.parse import parse_scenario
from memdash.conversation.write import to_document
from memdash.core import MemdashError, Snippet
from memdash.replay.parts import Parts
from memdash.retrieval.passages import passages
from memdash.scoring.evidence import Evidence, Search
from memdash.scoring.outcomes import describe, score_answers

FILLER = " ".join(f"Remark {n} is about nothing much at all." for n in range(20))
ANSWER = "The spare key is under the blue flowerpot by the shed."
LONG = f"A flowerpot is for plants. {FILLER} {ANSWER} {FILLER.upper()}"


def talk(text=LONG, answer="flowerpot", **fact):
    question = {"text": "Where is the spare key?", "required_fact_ids": ["f"]}
    turns = [{"text": text, "fact_id": "f", **fact}, {"text": "Thanks, that helps a lot."}]
    turns.append(question | ({"ground_truth": answer} if answer else {}))
    return parse_scenario({"turns": [{"speaker": "Ana", **turn} for turn in turns]})


def evidence(scenario):
    return Evidence(scenario.queries[0], scenario)


@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        (talk(quote="under the blue flowerpot"), ["under the blue flowerpot"]),
        (talk(), [ANSWER]),
        (talk(answer=["shed", "plants"]), [ANSWER, "A flowerpot is for plants."]),
        (talk(answer="in the garden"), [LONG]),
        (talk(f"Well. {ANSWER}"), [f"Well. {ANSWER}"]),
    ],
)
def test_evidence_is_the_quote_or_the_sentence_or_the_turn(scenario, expected):
    assert [each.text for each in evidence(scenario).excerpts] == expected


def test_only_the_passage_with_the_answer_counts():
    scenario = talk()
    sent = passages(scenario.turns[0])
    found = [evidence(scenario).arrival([each]).found for each in sent]
    assert found == [ANSWER in each.text for each in sent]
    assert sum(found) == 1


def test_half_of_a_turn_is_half_of_its_evidence():
    arrival = evidence(talk(answer=None)).arrival([Snippet(f"Ana: {LONG[: len(LONG) // 2]}", (1,))])
    assert (arrival.found, arrival.lines) == (False, (0,))
    assert arrival.share == pytest.approx(0.5, abs=0.01)


def test_a_citation_or_a_span_without_the_words_earns_nothing():
    claim = Snippet("Ana: see above", (1,), span=(0, len(LONG)))
    assert evidence(talk()).arrival([claim]).share == 0


@pytest.mark.parametrize("answer", ["flowerpot", None])
@pytest.mark.parametrize("seed", range(25))
def test_chunks_are_credited_wherever_they_are_cut(answer, seed):
    chooser, scenario = random.Random(seed), talk(answer=answer)
    size = chooser.randrange(30, 400)
    step = size - chooser.choice([0, 0, 10])
    text = "\n".join(turn.line for turn in scenario.turns)
    named = "Ana: " * chooser.randrange(2)
    chunks = [Snippet(named + text[at : at + size], (1, 2)) for at in range(0, len(text), step)]
    chooser.shuffle(chunks)
    assert evidence(scenario).arrival(chunks).found
    assert Search(evidence(scenario)).finds_the_rest(chunks)
    needed = text.index("blue")
    rest = [
        Snippet(text[at : at + size], (1, 2))
        for at in range(0, len(text), step)
        if not at - 3 <= needed < at + size
    ]
    assert not evidence(scenario).arrival(rest).found


@pytest.mark.parametrize(
    ("answer", "cause"),
    [("Finnish", "reader"), ("App", "reader"), (("Finnish", "Korean"), "stale")],
)
def test_a_miss_is_stale_only_if_the_answer_holds_an_outdated_value(answer, cause):
    class Reader:
        def read(self, question, lines, options):
            return answer

    turns = [
        {"text": f"App supports {name}.", "fact_id": name, "subject": "App", "object": name}
        for name in ("Korean", "Finnish", "Welsh")
    ]
    question = {"text": "Which languages?", "ground_truth": ["Finnish", "Welsh"]}
    question |= {"required_fact_ids": ["Finnish", "Welsh"], "stale_fact_ids": ["Korean"]}
    turns = [*(turn | {"predicate": "SUPPORTS"} for turn in turns), question]
    scenario = parse_scenario({"turns": [{"speaker": "Ana", **turn} for turn in turns]})
    sent = [Snippet.of(turn) for turn in scenario.turns]
    outcome = describe(evidence(scenario), "history", sent, tokens=1, latency_ms=0)
    (scored,) = score_answers([outcome], scenario, Parts(reader=Reader()))
    assert scored.cause == cause


def test_labelling_marks_changes_and_clears_a_quote():
    scenario = edited(talk(), [Question("Did it help?", 3, (2,), quotes=("that helps",))])
    question = as_written(scenario.queries[1], scenario)
    assert question.quotes == ("that helps",)
    plain = edited(scenario, changed={4: Question("Did it help?", 3, (2,))})
    assert as_written(plain.queries[1], plain).quotes == ()


@pytest.mark.parametrize("fact", [{}, {"quote": ANSWER}])
def test_a_quote_belongs_to_its_question(fact):
    added = [
        Question("What colour is it?", 3, (1,), "blue", quotes=("the blue flowerpot",)),
        Question("What is a flowerpot for?", 3, (1,), "plants"),
    ]
    labelled = edited(talk(**fact), added)
    reloaded = parse_scenario(to_document(labelled))
    assert reloaded == labelled
    for scenario in (labelled, joined([talk("Hello.", None), labelled], "both")):
        texts = [Evidence(query, scenario).excerpts[0].text for query in scenario.queries[-3:]]
        assert texts == [ANSWER, "the blue flowerpot", "A flowerpot is for plants."]


@pytest.mark.parametrize(
    ("quotes", "message"),
    [({"f": "not said"}, "turn 1 does not say"), ({"g": "blue"}, 'names "g"'), (7, "Write it")],
)
def test_a_file_with_a_wrong_quote_is_refused(quotes, message):
    document = to_document(talk())
    document["turns"][2]["quotes"] = quotes
    with pytest.raises(MemdashError, match=f"turn 3: .*{message}"):
        parse_scenario(document)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (Question("Did it help?", 3, (2,), quotes=("not said",)), "not in the evidence"),
        (Question("where is the  spare key?", 3, (1,)), "already a test"),
    ],
)
def test_labelling_refuses_what_would_spoil_the_scores(question, message):
    with pytest.raises(MemdashError, match=message):
        edited(talk(), [question])
