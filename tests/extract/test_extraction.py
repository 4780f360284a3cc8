import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.memories.graph.talk import graph_of, standing


@pytest.mark.parametrize(
    ("text", "triple"),
    [
        ("Marlin depends on Redis.", ("Marlin", "DEPENDS_ON", "Redis")),
        ("Marlin is owned by Team Oak.", ("Marlin", "OWNED_BY", "Team Oak")),
        ("Marlin's timeout is 30 seconds.", ("Marlin", "TIMEOUT", "30 seconds")),
        ("The owner of Marlin is Ines Vale.", ("Marlin", "OWNER", "Ines Vale")),
        ("Ines Vale is the tech lead for Marlin.", ("Marlin", "TECH_LEAD", "Ines Vale")),
        ("Marlin is Ines's.", ("Marlin", "BELONGS_TO", "Ines")),
        ("I live in Porto.", ("Planner", "LIVES_IN", "Porto")),
        ("Marlin keeps its logs in Loki.", ("Marlin", "KEEPS_LOGS_IN", "Loki")),
        ("We decided to use Valkey for the cache.", ("cache", "USES", "Valkey")),
        ("The audit shows that Marlin calls Pike.", ("Marlin", "CALLS", "Pike")),
        ("Marlin frobnicates Pike.", ("Marlin", "FROBNICATES", "Pike")),
        ("marlin runs on box-7", ("marlin", "RUNS_ON", "box-7")),
        ("Wishlist is owned by Team Oak.", ("Wishlist", "OWNED_BY", "Team Oak")),
        ("Zoe\u0308\xa0lives\xa0in Porto.", ("Zoë", "LIVES_IN", "Porto")),
        ("Will owns Marlin.", ("Will", "OWNS", "Marlin")),
        ("Marlin is down.", ("Marlin", "STATUS", "down")),
        ("The launch is in May.", ("launch", "IS_IN", "May")),
    ],
)
def test_one_sentence_gives_its_fact(text, triple):
    assert [(f.subject, f.predicate, f.object) for f in graph_of(text).facts()] == [triple]


@pytest.mark.parametrize(
    "text",
    [
        "Should Marlin use MongoDB?",
        "Maybe Marlin could use Redis.",
        "does marlin use redis",
        "If Marlin uses Redis, the bill doubles.",
        "Let's move Marlin to Postgres.",
        "I propose that Marlin uses Kafka.",
        "What if Marlin ran in west-4?",
        "Suppose Team Oak owns Marlin.",
        "Ana: Idea: Marlin uses Cassandra.",
        "| Marlin | uses | Redis |",
        "Sounds good to me.",
        "```\nMarlin uses Redis\n```",
    ],
)
def test_questions_proposals_and_chatter_are_not_facts(text):
    assert graph_of(text).facts() == []


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Marlin uses Postgres.", "It runs in north-2."], ("Marlin", "north-2")),
        (["Marlin is run by Ines Vale.", "She lives in Porto."], ("Ines Vale", "Porto")),
        (["Ines Vale joined Elm College.", "She lives in Porto."], ("Ines Vale", "Porto")),
        (["Marlin is run by Ines.", "She lives in Porto."], ("Ines", "Porto")),
        (["**Back up first.** Marlin uses Redis."], ("Marlin", "Redis")),
        (["Marlin depends on Redis, Kafka and Loki."], ("Marlin", "Loki")),
        (["Marlin uses Redis, but maybe Pike could use Kafka."], ("Marlin", "Redis")),
    ],
)
def test_facts_that_need_their_context(lines, expected):
    assert standing(graph_of(*lines))[-1] == expected


def test_agreeing_to_a_proposal_or_denying_a_question_asserts_nothing():
    assert standing(graph_of("Ana: Should Marlin use Redis?", "Bo: Yes.")) == []
    assert standing(graph_of("Ana: Does Marlin use Redis?", "Bo: No.")) == []


def test_he_and_she_never_stand_for_a_thing():
    assert standing(graph_of("The printer is in Room 4.", "She teaches at Elm College.")) == [
        ("printer", "Room 4")
    ]


def test_a_fact_keeps_its_source_sentence():
    (fact,) = graph_of("Morning all.", "Good news. Marlin uses Redis.").facts()
    assert (fact.turn, fact.sentence) == (2, "Marlin uses Redis.")


WORDS = (
    "Marlin the it is was not no to of by from 's , . ? : and which that who I we my their uses "
    "moved owned 12 node-1 now too Yes Who does up so has `x` for as going be instead scratch"
).split()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join) | st.text(), max_size=6),
    st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text(),
)
def test_any_text_is_kept_and_any_question_can_be_asked(lines, question):
    memory = graph_of(*lines)
    assert len(list(memory.contents())) == len(lines)
    assert all(fact.subject and fact.predicate and fact.object for fact in memory.facts())
    stored = {each.sources: each.text for each in memory.contents()}
    reworded = {(fact.turn,) for fact in memory.facts() if fact.superseded_at}
    for line in memory.recall(question):
        assert line.sources in reworded or line.text.partition(": ")[2] in stored[line.sources]
