import socket

import pytest

from memdash.conversation.parse import parse_scenario

HOSTILE = [
    "<script>alert(1)</script>",
    '<a href="http://127.0.0.1:{port}/link"><img src=x onerror=alert(2)></a>',
    "![picture](http://127.0.0.1:{port}/picture.png)",
    "</script><!-- {{{{ 7 * 7 }}}}",
]


def fact(subject, predicate, value, text, speaker="Planner"):
    return {
        "speaker": speaker,
        "text": text,
        "fact_id": value,
        "subject": subject,
        "predicate": predicate,
        "object": value,
    }


@pytest.fixture
def document():
    """A change, a negation, a join, and a name that only an alias could link."""
    return {
        "name": "quillfish",
        "turns": [
            fact("Quillfish", "USES", "MySQL", "Quillfish uses MySQL."),
            fact("Quillfish", "OWNED_BY", "Team Sedge", "Quillfish is owned by Team Sedge."),
            {"speaker": "Reviewer", "text": "Sounds good."},
            fact("Quillfish", "USES", "Postgres", "Quillfish now uses Postgres.", "Reviewer"),
            {
                "speaker": "Reviewer",
                "text": "Who owns Quillfish?",
                "required_fact_ids": ["Team Sedge"],
                "ground_truth": "Team Sedge",
            },
            {"speaker": "Planner", "text": "Larkspur does not support IPv6."},
            fact("Inkfish", "DEPENDS_ON", "Redis", "Inkfish depends on Redis."),
            fact("Inkfish", "DEPENDS_ON", "Kafka", "Inkfish depends on Kafka."),
        ],
    }


@pytest.fixture
def scenario(document):
    return parse_scenario(document)


@pytest.fixture
def hostile_document():
    """Markup in every field. Its addresses are a port of our own that nothing should ask for."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        texts = [text.format(port=unused.getsockname()[1]) for text in HOSTILE]
        turns = [
            fact("Quillfish", text, text, f"Quillfish uses Tool{number}. {text}", text)
            for number, text in enumerate(texts)
        ]
        question = {"speaker": "Reviewer", "text": f"What does Quillfish use? {' '.join(texts)}"}
        yield {"name": texts[2], "turns": [*turns, {**question, "turn_type": "query"}]}
