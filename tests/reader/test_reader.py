import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.datasets import bundled
from memdash.reader import RuleReader
from memdash.scoring.grading import answer_options

OPTIONS = tuple(
    """Quillfish, Larkspur, Team Sedge, Team Rush, Ada Voss, Bo Lind, MySQL, Postgres, MongoDB,
    Redis, Kafka, north-2, west-4, node-4401, node-4402, 5 minutes, 15 minutes, 30 minutes,
    TICKET-12, RateLimiter, Planner, Reviewer, tabs, spaces, Lisbon, 東京, 大阪""".replace(
        "\n   ", ""
    ).split(", ")
)
CHATTER = ["Bo: Morning, all.", "Ada: Quillfish had a quiet night.", "Bo: Is anyone using the lab?"]

CASES = {
    "direct": (["Quillfish is with Team Sedge."], "Who owns Quillfish?", "Team Sedge"),
    "update": (
        ["Quillfish uses MySQL.", "Quillfish now uses Postgres."],
        "Which database does Quillfish use?",
        "Postgres",
    ),
    "update without a cue": (
        ["The Quillfish timeout is 15 minutes.", "The Quillfish timeout is 5 minutes."],
        "What is the Quillfish timeout?",
        "5 minutes",
    ),
    "update in other words": (
        ["TICKET-12 is assigned to Team Sedge.", "TICKET-12 was moved to Team Rush."],
        "Who is TICKET-12 assigned to?",
        "Team Rush",
    ),
    "update in one line": (
        ["We moved Quillfish from MySQL to Postgres."],
        "Which database does Quillfish use?",
        "Postgres",
    ),
    "history": (
        ["Quillfish uses MySQL.", "Quillfish now uses Postgres."],
        "Which database did Quillfish use before?",
        "MySQL",
    ),
    "the value before the last": (
        [f"The Quillfish timeout is now {n} minutes." for n in (5, 15, 30)],
        "What was the previous Quillfish timeout?",
        "15 minutes",
    ),
    "the first value": (
        [f"The Quillfish timeout is now {n} minutes." for n in (5, 15, 30)],
        "What was the Quillfish timeout originally?",
        "5 minutes",
    ),
    "proposals": (
        [
            "Quillfish uses Postgres.",
            "Should Quillfish use MongoDB?",
            "Maybe Quillfish could use Redis.",
        ],
        "What does Quillfish use?",
        "Postgres",
    ),
    "negation": (
        ["Quillfish uses Postgres, not MySQL."],
        "Which database does Quillfish use?",
        "Postgres",
    ),
    "a denial after its subject": (
        ["Team Rush owns Quillfish.", "Team Sedge does not own Quillfish."],
        "Who owns Quillfish?",
        "Team Rush",
    ),
    "a refusal in the next clause": (
        ["Quillfish uses Postgres.", "Quillfish using MySQL came up, but it was rejected."],
        "What does Quillfish use?",
        "Postgres",
    ),
    "near-identical names": (
        ["node-4401 is in north-2.", "node-4402 is in west-4."],
        "Where is node-4401?",
        "north-2",
    ),
    "other spelling": (
        ["RateLimiter is owned by Team Rush.", "The rate limiter runs in north-2."],
        "Where does RateLimiter run?",
        "north-2",
    ),
    "join": (
        [
            "Team Sedge owns Quillfish.",
            "Team Sedge is led by Ada Voss.",
            "Team Rush is led by Bo Lind.",
        ],
        "Who leads the team that owns Quillfish?",
        "Ada Voss",
    ),
    "join through an update": (
        [
            "Quillfish is owned by Team Sedge.",
            "Team Rush is led by Bo Lind.",
            "Team Sedge is led by Ada Voss.",
            "Quillfish is now owned by Team Rush.",
        ],
        "Who leads the team that owns Quillfish?",
        "Bo Lind",
    ),
    "three hops": (
        [
            "Quillfish is owned by Team Sedge.",
            "Team Sedge is led by Ada Voss.",
            "Ada Voss is based in Lisbon.",
        ],
        "Where is the person who leads the team that owns Quillfish based?",
        "Lisbon",
    ),
    "pronoun": (
        ["Larkspur runs in west-4.", "Quillfish is ready.", "It runs in north-2."],
        "Where does Quillfish run?",
        "north-2",
    ),
    "set": (
        [
            "Quillfish depends on Redis.",
            "Larkspur depends on MySQL.",
            "Quillfish depends on Kafka.",
        ],
        "Which services does Quillfish depend on?",
        {"Redis", "Kafka"},
    ),
    "set with no plural": (
        ["Quillfish depends on Redis.", "Quillfish also depends on Kafka."],
        "What does Quillfish depend on?",
        {"Redis", "Kafka"},
    ),
    "set in one line": (
        ["Quillfish depends on Redis and Kafka."],
        "What does Quillfish depend on?",
        {"Redis", "Kafka"},
    ),
    "set with a retraction": (
        [
            *(f"Quillfish depends on {name}." for name in ("Redis", "MySQL", "Kafka")),
            "Quillfish no longer depends on MySQL.",
        ],
        "Which services does Quillfish depend on?",
        {"Redis", "Kafka"},
    ),
    "choice": (["Quillfish uses Postgres."], "Does Quillfish use MySQL or Postgres?", "Postgres"),
    "another subject": (["Quillfish is owned by Team Sedge."], "Who owns Larkspur?", None),
    "an unknown subject": (["Quillfish is owned by Team Sedge."], "Who owns Thornbill?", None),
    "another relation": (["Quillfish runs in north-2."], "Which team owns Quillfish?", None),
    "another kind": (["Quillfish uses Postgres."], "How long is the Quillfish timeout?", None),
    "only a proposal": (["Should Quillfish use MongoDB?"], "What does Quillfish use?", None),
    "only a retraction": (
        ["Quillfish uses MySQL.", "Quillfish no longer uses MySQL."],
        "What does Quillfish use?",
        None,
    ),
}


def read(question, lines):
    answer = RuleReader().read(question, lines, OPTIONS)
    return set(answer) if isinstance(answer, tuple) else answer


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("chatter", [[], CHATTER], ids=["alone", "in chatter"])
def test_reads(case, chatter):
    texts, question, wanted = CASES[case]
    assert read(question, [*chatter, *(f"Cy: {text}" for text in texts), *chatter]) == wanted


def test_reads_rendered_triples():
    lines = ["Quillfish OWNED_BY Team Sedge", "Team Sedge LED_BY Ada Voss"]
    assert read("Who leads the team that owns Quillfish?", lines) == "Ada Voss"


def test_i_is_the_speaker():
    lines = ["Reviewer: I prefer tabs.", "Planner: I prefer spaces."]
    assert read("What does Reviewer prefer?", lines) == "tabs"
    assert read("Who prefers spaces?", lines) == "Planner"


def test_later_means_by_date_where_there_are_dates():
    june = ["[2026-06-01]", "Cy: The lead is Team Rush."]
    march = ["[2026-03-01]", "Cy: The lead is Team Sedge."]
    assert read("Which team is the lead?", june + march) == "Team Rush"


def test_reads_a_script_without_spaces():
    assert read("会議はどこですか", ["田中: 会議は東京です。", "田中: 出身は大阪です。"]) == "東京"


def test_an_empty_context_gets_no_answer():
    assert read("Who owns Quillfish?", []) is None


def test_what_was_read_before_changes_no_answer():
    reader = RuleReader()
    for scenario in bundled("chat")[:2]:
        options = answer_options(scenario)
        for query in scenario.queries:
            lines = [turn.line for turn in scenario.turns if turn.number < query.number]
            fresh = RuleReader().read(query.text, lines, options[::-1])
            assert reader.read(query.text, lines, options) == fresh


def test_embeddings_bridge_words_that_differ(embedder):
    lines = ["Cy: The puppy's vaccinations are with Ada Voss.", "Cy: Bo Lind does our plumbing."]
    assert RuleReader(embedder).read("Who is the dog's vet?", lines, OPTIONS) == "Ada Voss"


PIECES = st.sampled_from(
    [*OPTIONS, *"who which how many is not I it before , . ? : or and".split()]
)
TEXTS = st.one_of(st.text(max_size=30), st.lists(PIECES, max_size=9).map(" ".join))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS, st.lists(TEXTS, max_size=6), st.lists(TEXTS, max_size=4))
def test_any_input_gets_options_or_nothing(question, lines, more_options):
    options = [*OPTIONS, *more_options]
    answer = RuleReader().read(question, lines, options)
    assert set((answer,) if isinstance(answer, str) else answer or ()) <= set(options)


def test_a_long_message_is_read_part_by_part():
    filler = "Nothing much happened after that, and the day went on as usual. " * 40
    message = f"Cy: Team Rush owns Larkspur. {filler}Team Sedge owns Quillfish. {filler}"
    assert read("Who owns Larkspur?", [message]) == "Team Rush"
    assert read("Who owns Quillfish?", [message]) == "Team Sedge"


def test_a_bare_reply_takes_its_subject_from_the_question():
    lines = [
        "Bo: Who owns Larkspur?",
        "Cy: Team Rush.",
        "Bo: And who owns Quillfish?",
        "Cy: Team Sedge.",
    ]
    assert read("Which team owns Larkspur?", lines) == "Team Rush"
