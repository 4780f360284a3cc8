import json

import pytest

from memdash.conversation.parse import parse_scenario
from tests.llm.fake import serve_fake


@pytest.fixture
def fake():
    pytest.importorskip("openai", reason='needs the "llm" extra')
    with serve_fake() as running:
        yield running


@pytest.fixture
def configured(fake, monkeypatch):
    """The fake, as the operator's endpoint."""
    for name, value in fake.environment().items():
        monkeypatch.setenv(name, value)
    return fake


@pytest.fixture
def document():
    def owner(thing, team):
        fact = {"speaker": "Ana", "text": f"{thing} is with {team}.", "fact_id": thing}
        question = {"speaker": "Bo", "text": f"Who has {thing}?", "required_fact_ids": [thing]}
        chatter = {"speaker": "Bo", "text": f"Thanks, I will note that down for {thing} today."}
        return [fact, chatter, {**question, "turn_type": "query", "ground_truth": team}]

    turns = [*owner("Billing", "Team Sedge"), *owner("Search", "Team Rush")]
    return {"name": "owners", "turns": [*turns, *owner("Mail", "Team Fern")]}


@pytest.fixture
def scenario(document):
    return parse_scenario(document)


@pytest.fixture
def file(document, tmp_path):
    path = tmp_path / "owners.json"
    path.write_text(json.dumps(document))
    return path
