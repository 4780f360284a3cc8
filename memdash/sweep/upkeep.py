"""The tokens that a model would spend on a memory's extraction, summaries and reflection."""

from dataclasses import replace

import numpy as np

from memdash.conversation.model import Scenario
from memdash.llm.messages import Reply, Request
from memdash.memories.registry import memory_kind
from memdash.replay.parts import Parts
from memdash.replay.spec import SetUp, Spec
from memdash.replay.steps import Replay


def estimate_upkeep(scenario: Scenario, set_up: SetUp, spec: Spec, parts: Parts) -> np.ndarray:
    """Input and output tokens so far, by turn number. No model is contacted.

    The memory writes the very prompts that a model would get, and each reply has its usual size.
    """
    spec = replace(spec, model_roles=memory_kind(set_up.memory).model_roles)
    session = Replay(scenario, [set_up], spec, replace(parts, model=_stand_in)).session
    meter = session.contestants[set_up].writing
    spent = np.zeros((len(scenario.entries) + 1, 2), dtype=np.int64)
    for turn in scenario.turns:
        session.observe(turn)
        session.catch_up()
        spent[turn.number] = meter.input_tokens, meter.output_tokens
    return np.maximum.accumulate(spent)


def _stand_in(request: Request) -> Reply:
    return Reply(request.stand_in.model_dump_json(), request.input_tokens, request.expected_tokens)
