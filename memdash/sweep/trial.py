"""One conversation through one memory at every budget, scored and billed in a single pass."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from memdash.conversation.model import Query, Scenario
from memdash.cost.senders import BASELINE, RequestLog, history_log
from memdash.cost.traffic import Traffic
from memdash.llm.meter import Meter
from memdash.memories.agent_settings import AsConfigured
from memdash.memories.registry import memory_kind
from memdash.replay.contestant import Contestant
from memdash.replay.parts import Parts
from memdash.replay.spec import SetUp, Spec
from memdash.replay.steps import Replay, Step
from memdash.scoring.evidence import Evidence
from memdash.scoring.marking import Marker
from memdash.scoring.outcomes import score_answers
from memdash.scoring.run import Ingest, Outcome
from memdash.scoring.step import INVALID, IRREPLACEABLE, Lost
from memdash.sweep.plan import Plan
from memdash.sweep.recorder import Recorder
from memdash.sweep.settings import (
    changes_requests,
    hidden_by_a_cap,
    lifetime_of,
    logged_run,
    with_summarisers,
)
from memdash.sweep.upkeep import estimate_upkeep


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial:
    """One set-up in one conversation. It holds no price."""

    outcomes: Sequence[Outcome]  # one for each of the conversation's queries, if they were asked
    ingest: Ingest
    billed: RequestLog | None = None
    # How many of its requests were invalid, lost the task or lost the thread, tests or not.
    faults: Mapping[str, int] = field(default_factory=dict)

    @property
    def log(self) -> RequestLog:
        assert self.billed, "its plan was not billed"
        return self.billed

    def as_logged(self, name: str, long_lived: bool | None = None) -> "Trial":
        """From full history's trial, that of the logged requests, perhaps with another cache.

        The agent did take each step, so they pass every hindsight test by definition.
        """
        sent = self.log.as_logged(name).requests
        if long_lived is not None:
            sent = replace(sent, long_lived=np.full(len(sent), long_lived))
        passed = (
            replace(each, evidence_found=True)
            if each.hindsight and not each.evidence_found
            else each
            for each in self.outcomes
        )
        return replace(self, billed=self.log.sending(sent, name), outcomes=tuple(passed))


@dataclass(frozen=True)
class Pass:
    """A job for a worker: one conversation through one of a plan's families."""

    scenario: Scenario
    plan: Plan

    @property
    def spec(self) -> Spec:
        return self.plan.spec

    @property
    def title(self) -> str:
        return f"{self.scenario.name}: {memory_kind(self.spec.memories[0]).label}"

    def run(self, parts: Parts) -> dict[SetUp, Trial]:
        scenario, plan = self.scenario, self.plan
        if plan.spec.protocol == "article":
            from memdash.scoring.article import replay_article

            outcomes, ingest = replay_article(scenario, plan.spec.memories[0], plan.spec, parts)
            return dict.fromkeys(plan.set_ups, Trial(outcomes=outcomes, ingest=ingest))
        traffic = Traffic.of(scenario, plan.agents, parts.count_tokens) if plan.billed else None
        if traffic and plan.settings:
            parts = replace(parts, logged=logged_run(traffic, plan.summary))
        # A setting that would change no request of this log needs no replay.
        unplayed = [each for each in plan.settings if not changes_requests(each, scenario)]
        played = [each for each in plan.set_ups if each not in unplayed]
        replay = Replay(scenario, played, plan.spec, parts, plan.agents, plan.explained)
        tracks = {each: _Track(each, replay, plan, traffic) for each in played}
        for step in replay.steps(billed=plan.billed, asked=plan.asked):
            evidence = Evidence(step.query, scenario) if step.query else None
            for track in tracks.values():
                track.take(step, evidence)
        trials = {each: track.trial(scenario, parts) for each, track in tracks.items()}
        for each in unplayed:
            history = trials[SetUp(BASELINE, None)]
            trials[each] = history.as_logged(each.memory, lifetime_of(each, scenario))
        return {each: trials[each] for each in plan.set_ups}


class _Track:
    """What is known of one set-up while its conversation is played."""

    def __init__(self, set_up: SetUp, replay: Replay, plan: Plan, traffic: Traffic | None) -> None:
        self._set_up, self._session, self._plan = set_up, replay.session, plan
        self._marker = Marker(set_up, replay.session, plan.spec.context_limit, plan.explained)
        policy = replay.session.contestants[set_up].memory
        self._configured = policy if isinstance(policy, AsConfigured) else None
        if self._configured and traffic and traffic.recorded:
            traffic = replace(traffic, history=traffic.recorded.sent)
        self._traffic = traffic
        self._recorder = traffic and Recorder(traffic, replay.session.dialogue)
        self._outcomes: dict[tuple[int, bool], Outcome] = {}
        self._faults: Counter[str] = Counter()

    def take(self, step: Step, evidence: Evidence | None) -> None:
        request = step.requests[self._set_up]
        hidden = hidden_by_a_cap(request, step.exchange) if self._configured else set()
        if evidence:
            outcome, lost = self._marker.mark(request, evidence)
            if hidden and outcome.evidence_found:
                outcome = replace(outcome, evidence_found=False, lost=("source",))
            self._outcomes[outcome.turn, outcome.hindsight] = outcome
        else:
            lost = self._marker.check(request)
        self._faults.update(faults_of(lost))
        if self._recorder and step.exchange:
            self._recorder.add(step.exchange, request, lost.to_fetch | hidden)

    def trial(self, scenario: Scenario, parts: Parts) -> Trial:
        plan, reading = self._plan, Meter()
        queries = scenario.queries if plan.asked else ()
        outcomes = tuple(self._outcomes[each.number, each.hindsight] for each in queries)
        if plan.read:
            with_reader = parts.with_roles(plan.spec.model_roles, Meter(), reading)
            outcomes = score_answers(outcomes, scenario, with_reader)
        contestant = self._session.contestants[self._set_up]
        return Trial(
            outcomes=outcomes,
            ingest=_ingest(scenario, queries, self._set_up.memory, contestant, reading),
            billed=self._log(scenario, parts),
            faults=dict(self._faults),
        )

    def _log(self, scenario: Scenario, parts: Parts) -> RequestLog | None:
        if not (self._traffic and self._recorder):
            return None
        kind = memory_kind(self._set_up.memory)
        if kind.uncut:
            return replace(history_log(self._traffic), memory=kind.name)
        if self._configured and parts.logged and (recorded := self._traffic.recorded):
            log = self._recorder.log(kind.name)
            sent = with_summarisers(log.requests, self._configured.summaries, parts.logged)
            return log.sending(sent.plus(recorded.summarisers), kind.name)
        upkeep = None
        if kind.rule_based or (self._plan.upkeep and kind.model_roles):
            upkeep = estimate_upkeep(scenario, self._set_up, self._plan.spec, parts)
        return self._recorder.log(kind.name, upkeep)


def faults_of(lost: Lost) -> list[str]:
    """What no agent could recover from."""
    return [*(part for part in IRREPLACEABLE if part in lost.turns), *[INVALID] * bool(lost.flaw)]


def _ingest(
    scenario: Scenario, queries: Sequence[Query], name: str, contestant: Contestant, reading: Meter
) -> Ingest:
    # Each turn that a question needs as the present truth, with the last such question.
    needed_until = {
        scenario.label_by_id[fact_id].turn: query.number
        for query in queries
        if query.query_type != "history"
        for fact_id in query.required_fact_ids
    }
    retired = getattr(contestant.memory, "retired_turns", None)
    retired_at = retired() if retired and needed_until else {}
    return Ingest(
        scenario.name,
        name,
        len(scenario.turns),
        contestant.ingest_seconds * 1000,
        tuple(contestant.failed_turns),
        current_facts=len(needed_until),
        wrongly_retired=sum(retired_at.get(turn, at) < at for turn, at in needed_until.items()),
        write_input_tokens=contestant.writing.input_tokens,
        write_output_tokens=contestant.writing.output_tokens,
        read_input_tokens=reading.input_tokens,
        read_output_tokens=reading.output_tokens,
        error=next(iter(contestant.failed_turns.values()), None),
    )
