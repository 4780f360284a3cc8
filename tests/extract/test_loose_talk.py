"""Excited and rambling talk gives only its plainest facts."""

import pytest

from tests.memories.graph.talk import graph_of

BANTER = ("Ana: Hi!", "Bo: Hello!", "Ana: What a day!", "Bo: Wow!")


def triples(*lines):
    return [(fact.subject, fact.predicate, fact.object) for fact in graph_of(*lines).facts()]


@pytest.mark.parametrize(
    ("text", "triple"),
    [
        ("I live in Porto, Bo.", ("Ana", "LIVES_IN", "Porto")),
        ("I play the odd tune, and I speak Welsh.", ("Ana", "SPEAKS", "Welsh")),
        ("Marlin is owned by Team Oak.", ("Marlin", "OWNED_BY", "Team Oak")),
        ("The launch has moved to 9 May.", ("launch", "MOVED_TO", "9 May")),
    ],
)
def test_plain_wording_is_believed(text, triple):
    assert triples(*BANTER, f"Ana: {text}") == [triple]


@pytest.mark.parametrize(
    "text",
    ["The shop is in Porto.", "The third side is 7.", "Porto beats Lisbon."],
)
def test_other_wording_is_believed_only_in_sober_talk(text):
    assert triples(f"Ana: {text}")
    assert not triples(*BANTER, f"Ana: {text}")


def test_small_talk_outdates_nothing():
    assert not triples(*BANTER, "Ana: No worries, Cy.", "Bo: Hey Cy!", "Ana: No worries now, Di.")
    assert not triples(*BANTER, "Ana: I took it up five years ago.", "Bo: It lasted four years.")


def test_a_plain_change_in_loose_talk_is_noticed():
    said = "Ana: Dinner budget, £40 a head.", "Bo: Dinner budget has gone up to £55 now!"
    assert [each.old_value for each in graph_of(*BANTER, *said).changes()] == ["£40"]


def test_talk_that_calms_down_is_believed_again():
    assert triples(*BANTER, *["Bo: Hm."] * 8, "Ana: The shop is in Porto.")


@pytest.mark.parametrize(
    "text",
    [
        "Monday works for Ines.",
        "Ines is over the moon.",
        "Marlin is driving me mad.",
        "Neither Ines nor Bo uses Redis.",
        "Ines can handle Marlin.",
        "The other two are in Porto.",
        "Keep an eye on Marlin.",
    ],
)
def test_figures_of_speech_and_possibilities_give_no_fact(text):
    assert not triples(text)


@pytest.mark.parametrize(
    "lines",
    [
        ("The Vega rollout is on 3 May.", "Legal has delayed the Vega rollout until 9 June."),
        ("Bo: I own the billing service.", "Bo: I'm passing the billing service on to Ines."),
        ("The fair is on 4 June.", "They brought the fair forward to 28 May."),
        ("Bo owns the billing service.", "Ines is taking over the billing service from Bo."),
    ],
)
def test_a_delay_or_a_handover_supersedes(lines):
    assert [fact.superseded_at for fact in graph_of(*lines).facts()] == [2, None]


@pytest.mark.parametrize(
    "wish",
    ["Don't keep that, erase it.", "Oh, I shouldn't have shared it.", "Forget I told you that."],
)
def test_a_request_to_forget_may_point_back(wish):
    memory = graph_of("User: My door code is 4471.", "Assistant: Noted.", f"User: {wish}")
    assert not any("4471" in each.text for each in memory.recall("What is my door code?"))


def test_a_leading_time_is_no_part_of_the_subject():
    assert triples("Next year Marlin moves to Team Oak.")[0][0] == "Marlin"
