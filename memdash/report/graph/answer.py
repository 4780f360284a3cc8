"""One question on a graph: the chain that leads to its answer, and the rest that was sent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memdash.conversation.model import Query
from memdash.english.counts import counted
from memdash.memories.graph import Chain
from memdash.report.findings import Finding
from memdash.report.questions import question_title
from memdash.report.style import shorten
from memdash.scoring.grading import answer_values, is_accepted
from memdash.studies.graph_history import GraphHistory, Sent
from memdash.text import words

_MOST_HOPS = 5


@dataclass(frozen=True)
class Answer:
    """Facts are given as indexes into `history`, and entities by the names that they have there."""

    history: GraphHistory  # with any hop that is no fact, such as two names in one sentence
    query: Query
    sent: tuple[int, ...]
    evidence_found: bool | None
    hops: tuple[int, ...] = ()  # from the question to its answer
    stops: tuple[str, ...] = ()  # where the chain starts, and where each hop arrives
    by_labels: bool = False  # the hops are the labelled evidence, and not the graph's own walk

    @property
    def ends(self) -> tuple[str, ...]:
        """The entities to mark: the chain's last, or else those sent that the label names."""
        named = (end for index in self.sent for end in self.history.ends(index))
        return self.stops[-1:] or tuple(each for each in dict.fromkeys(named) if self.fits(each))

    @property
    def is_wrong(self) -> bool:
        """Whether the question's label names another answer than the chain's end, or none."""
        is_labelled = self.query.unanswerable or self.query.ground_truth is not None
        return bool(self.stops) and is_labelled and not self.fits(self.stops[-1])

    @property
    def replaced(self) -> dict[int, int]:
        """Each outdated fact that a hop took the place of, with that hop."""
        index_of = self.history.index_of
        pairs = ((index_of(c.old), index_of(c.new)) for c in self.history.changes if c.old)
        return {old: new for old, new in pairs if old is not None and new in self.hops}

    def fits(self, name: str) -> bool:
        """Whether an entity is the labelled answer. "48 GB of memory" will do for "48 GB"."""
        truths = (set(words(truth)) for truth in answer_values(self.query.ground_truth))
        return is_accepted(name, self.query) or any(t and t <= set(words(name)) for t in truths)


def answer_on(history: GraphHistory, query: Query, sent: Sent) -> Answer:
    """Places what was sent for a question in the graph of the whole conversation.

    The chain is the graph's own walk. A memory only retrieves, though, so its walk may stop short
    while the answer arrives beside it: then the labels say which facts make the chain.
    """
    indexes = (index for index in map(history.index_of, sent.facts) if index is not None)
    bare = Answer(history, query, tuple(dict.fromkeys(indexes)), sent.evidence_found)
    if isinstance(query.ground_truth, tuple) and len(query.ground_truth) > 1:
        return bare  # a set has several ends
    walked = _walked(bare, sent.chain, sent.turns) if sent.chain else bare
    if walked.hops and not walked.is_wrong:
        return walked
    labelled = _labelled(bare)
    return labelled if labelled.hops or sent.evidence_found else walked


def answer_finding(answer: Answer) -> Finding:
    """Where the chain ends, and what else was sent."""
    if not answer.hops:
        found = {True: ", with all the evidence", False: ", but not all the evidence", None: ""}
        return Finding(
            f"The graph sent {counted(len(answer.sent), 'fact')}{found[answer.evidence_found]}.",
            "It holds no single chain of facts to the answer. " * (not answer.query.hindsight)
            + ("The facts sent are in blue." if answer.sent else "The lines came by their words."),
        )
    start, end = (shorten(answer.stops[place], 30) for place in (0, -1))
    hops, changed = counted(len(answer.hops), "hop"), len(set(answer.replaced.values()))
    if answer.is_wrong:
        truth = shorten(", ".join(answer_values(answer.query.ground_truth)), 30) or "not given"
        headline = f"The graph goes from {start} to {end}, but the answer is {truth}."
    else:
        through = f", through {counted(changed, 'changed fact')}" if changed else ""
        headline = f"The answer, {end}, is {hops} from {start}{through}."
    return Finding(headline, _what_was_sent(answer))


def answer_title(answer: Answer) -> str:
    return f"Asked at turn {answer.query.number:,}: {shorten(question_title(answer.query), 200)}"


def _walked(bare: Answer, chain: Chain, sent_turns: frozenset[int]) -> Answer:
    history, sent = bare.history, list(bare.sent)
    hops: list[int] = []
    stops: list[str] = []
    for hop, start in zip(chain.hops, chain.entities, strict=False):
        index = history.index_of(hop)
        ends = history.ends(index) if index is not None else ()
        if index is None or len(ends) < 2 or {hop.subject, hop.object}.isdisjoint(ends):
            edge = replace(hop, is_record=False)  # a record's field gets a box when it is a hop
            index, history = len(history.facts), replace(history, facts=(*history.facts, edge))
        fact = history.facts[index]
        ends = (fact.subject, fact.object) if start == hop.subject else (fact.object, fact.subject)
        stops += ends[bool(stops) :]
        hops.append(index)
        if hop.turn in sent_turns and index not in sent:
            sent.append(index)
    return replace(bare, history=history, sent=tuple(sent), hops=tuple(hops), stops=tuple(stops))


def _labelled(bare: Answer) -> Answer:
    """The longest chain to the labelled answer, with one fact from each turn of the evidence."""
    history = bare.history
    turns = {history.scenario.label_by_id[each].turn for each in bare.query.required_fact_ids}
    evidence = [index for index, fact in enumerate(history.facts) if fact.turn in turns]

    def longest(hops: Sequence[int], stops: Sequence[str]) -> tuple[Sequence[int], Sequence[str]]:
        used = {history.facts[hop].turn for hop in hops}
        longer = (
            longest((index, *hops), (other, *stops))
            for index in (evidence if len(hops) < _MOST_HOPS else ())
            if history.facts[index].turn not in used and stops[0] in history.ends(index)
            for other in set(history.ends(index)).difference(stops)
        )
        return max(longer, key=lambda chain: len(chain[0]), default=(hops, stops))

    ends = (end for index in evidence for end in history.ends(index) if bare.fits(end))
    chains = (longest((), (end,)) for end in ends)
    hops, stops = max(chains, key=lambda chain: len(chain[0]), default=((), ()))
    return replace(bare, hops=tuple(hops), stops=tuple(stops), by_labels=True) if hops else bare


def _what_was_sent(answer: Answer) -> str:
    cut = [str(place) for place, hop in enumerate(answer.hops, 1) if hop not in answer.sent]
    others = len(set(answer.sent) - set(answer.hops))
    part = f"all but hop {' and '.join(cut)}" if cut else "every hop"
    part = "no hop" if len(cut) == len(answer.hops) else part
    sentence = f"The graph walked this chain and sent {part}"
    if answer.by_labels:
        sentence = f"The graph did not walk this chain, which the labels mark. It sent {part}"
    if others:
        sentence += f", with {counted(others, 'other fact')} (fainter)"
    if answer.replaced:
        old = len(answer.replaced.keys() & set(answer.sent))
        sentence += f" and {old} of {counted(len(answer.replaced), 'replaced value')}"
    if answer.query.ground_truth is None and not answer.query.unanswerable:
        return f"{sentence}. No label confirms the answer."
    return sentence + (". Some evidence did not arrive." if answer.evidence_found is False else ".")
