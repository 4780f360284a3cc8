"""A coding agent's own settings as set-ups: which to try, and how their summaries are billed."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from memdash.conversation.exchanges import Exchange
from memdash.conversation.model import Scenario
from memdash.cost.cache import Requests
from memdash.cost.pricing import wrote_for_an_hour
from memdash.cost.traffic import Traffic
from memdash.memories.agent_settings import AGENT_NAMES, SETTINGS
from memdash.memories.registry import memory_kind
from memdash.memories.setting import Cut, LoggedRun, Setting, Summary
from memdash.questions.hindsight.quotes import candidate_quotes
from memdash.questions.hindsight.values import values_in_call, values_in_text
from memdash.replay.request import Request
from memdash.replay.spec import SetUp


def has_settings(scenarios: Sequence[Scenario]) -> bool:
    """Whether most of these turns are from logs, with usage, of an agent that takes no memory."""
    own = sum(len(each.turns) for each in scenarios if _is_configurable(each))
    return 2 * own > sum(len(each.turns) for each in scenarios)


def settings_to_try(scenarios: Sequence[Scenario]) -> tuple[SetUp, ...]:
    """Each setting at each of its values that would have changed one of these logs."""
    every = (
        SetUp(kind.name, value)
        for kind in SETTINGS
        if kind.setting
        for value in kind.setting.values
    )
    return tuple(
        each
        for each in every
        if any(
            changes_requests(each, log) or lifetime_of(each, log) is not None for log in scenarios
        )
    )


def changes_requests(set_up: SetUp, scenario: Scenario) -> bool:
    if not (setting := _setting_for(set_up, scenario)) or not (value := set_up.budget):
        return False
    if setting.headroom is not None:
        limit = setting.compacts_at(value)
        return any(turn.usage.prompt > limit for turn in scenario.turns if turn.usage)
    return any(len(turn.text) > setting.longest_result(value, turn) for turn in scenario.turns)


def lifetime_of(set_up: SetUp, scenario: Scenario) -> bool | None:
    """Whether the setting makes this log's cache last an hour. None if it changes nothing there."""
    if not (setting := _setting_for(set_up, scenario)) or setting.long_lived is None:
        return None
    logged = wrote_for_an_hour(turn.usage for turn in scenario.turns if turn.usage)
    return None if logged == setting.long_lived else setting.long_lived


def hidden_by_a_cap(request: Request, exchange: Exchange | None) -> set[int]:
    """The results being answered that are cut, and lack a value which the logged reply used.

    No hindsight test asks for such a value, as every memory sends those results whole.
    """
    if not (exchange and (reply := exchange.reply)):
        return set()
    if not request.lacking({turn.number for turn in exchange.messages}):
        return set()
    used = {value.text for value in values_in_text(reply.text)}
    for call in reply.calls:
        used.update(*candidate_quotes(call), (value.text for value in values_in_call(call)))
    lines = request.transcript.lines[: request.length]
    return {
        turn.number
        for turn in exchange.messages
        for value in used
        if value in turn.text and not any(value in line for line in reversed(lines))
    }


def usual_summary(scenarios: Sequence[Scenario]) -> Summary:
    """The median of the logs' own compactions, or the default if they have none."""
    found = []
    for scenario in filter(_is_configurable, scenarios):
        first = compaction = None
        for turn in scenario.turns:
            compaction = turn.compaction or compaction
            if not (usage := turn.usage):
                continue
            if first and compaction:
                added = max(usage.prompt - first.prompt, compaction.summary_tokens, 0)
                written = compaction.usage.output if compaction.usage else compaction.summary_tokens
                found.append((written or added, added, min(usage.read / max(first.prompt, 1), 1)))
            first, compaction = first or usage, None
    if not found:
        return Summary()
    written, kept, reread = map(median, zip(*found, strict=True))
    return Summary(round(written), round(kept), reread, len(found))


def logged_run(traffic: Traffic, summary: Summary) -> LoggedRun | None:
    """What a setting's policy needs to know of its conversation's log."""
    if not (recorded := traffic.recorded):
        return None
    logged, cuts = recorded.logged, {}
    answered = {each.reply.number: each for each in traffic.exchanges if each.reply}
    automatic = [
        t.number for t in traffic.scenario.turns if t.compaction and not t.compaction.manual
    ]
    for row in np.flatnonzero(logged.compacted & (logged.reply > 0)).tolist():
        last, reply = logged.reply[row - 1 : row + 1].tolist()
        was_full = any(last < number <= reply for number in automatic)
        cut = Cut(int(logged.prompt[row]), int(logged.prompt[row - 1]) if was_full else 0)
        cuts[answered[reply].messages[-1].number] = cut
    return LoggedRun(recorded.fit.prefix, recorded.fit.scale, cuts, summary)


def with_summarisers(sent: Requests, turns: Sequence[int], run: LoggedRun) -> Requests:
    """Adds the request that writes a summary before each of those that answer `turns`.

    It sends the last prompt again. Less of the system prompt is read after it, as in the logs.
    """
    places = np.flatnonzero(np.isin(sent.turn, turns) & (np.diff(sent.turn, prepend=0) > 0))
    places = places[places > 0]
    miss_rate = sent.miss_rate.copy()
    miss_rate[places] = np.maximum(miss_rate[places], 1 - run.summary.reread)
    gap = sent.gap.copy()
    gap[places] = 0  # the wait came before the summary
    last = sent.take(places - 1)
    summarisers = replace(
        last,
        turn=sent.turn[places],
        gap=sent.gap[places],
        shared=last.body,
        output=np.full(len(places), round(run.summary.written * run.scale)),
    )
    order = np.argsort([*places, *range(len(sent))], kind="stable")
    return summarisers.plus(replace(sent, miss_rate=miss_rate, gap=gap)).take(order)


def _setting_for(set_up: SetUp, scenario: Scenario) -> Setting | None:
    setting = memory_kind(set_up.memory).setting
    is_its = setting and scenario.written_by == setting.agent and _is_configurable(scenario)
    return setting if is_its else None


def _is_configurable(scenario: Scenario) -> bool:
    return scenario.written_by in AGENT_NAMES and any(turn.usage for turn in scenario.turns)
