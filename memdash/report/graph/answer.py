"""One question on a graph: the chain that leads to its answer, and the rest that was sent."""

from dataclasses import dataclass, replace

from memdash.conversation.model import Query
from memdash.english.counts import counted
from memdash.memories.graph import Chain
from memdash.memories.graph.edge import MENTIONED_IN, MENTIONED_WITH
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
    walked = _along(bare, sent.chain, sent.lines) if sent.chain else bare
    if walked.hops and not walked.is_wrong:
        return walked
    if (labelled := _labelled(bare)).hops:
        return _along(replace(bare, by_labels=True), labelled, sent.lines)
    return bare if sent.evidence_found else walked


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


def _along(bare: Answer, chain: Chain, lines: dict[int, str]) -> Answer:
    """The answer with a chain. A hop that the history cannot draw as it stands is added to it."""
    history, sent = bare.history, list(bare.sent)
    hops: list[int] = []
    stops: list[str] = []
    for hop, start in zip(chain.hops, chain.entities, strict=False):
        step = 1 if start == hop.subject else -1
        own, index = (hop.subject, hop.object)[::step], history.index_of(hop)
        ends = history.ends(index)[::step] if index is not None else ()
        # An entity may have gained a fuller name since the question, but the chain must join up.
        is_renamed = index is not None and history.facts[index].predicate == hop.predicate
        is_same = len(ends) == 2 and (ends == own or (is_renamed and not set(own).isdisjoint(ends)))
        if index is None or not is_same or stops[-1:] not in ([], [ends[0]]):
            ends = (stops[-1] if stops else start, own[1])
            predicate = MENTIONED_WITH if hop.predicate == MENTIONED_IN else hop.predicate
            subject, value = ends[::step]
            edge = replace(hop, subject=subject, predicate=predicate, object=value, is_record=False)
            index, history = len(history.facts), replace(history, facts=(*history.facts, edge))
        stops += ends[bool(stops) :]
        hops.append(index)
        said = hop.sentence or history.scenario.turn_by_number[hop.turn].text
        if said in lines.get(hop.turn, "") and index not in sent:
            sent.append(index)
    return replace(bare, history=history, sent=tuple(sent), hops=tuple(hops), stops=tuple(stops))


def _labelled(bare: Answer) -> Chain:
    """The longest chain to the labelled answer, with one fact from each turn of the evidence.

    The facts are the graph's own where those reach as far, and else the labels' triples.
    """
    labels = [bare.history.scenario.label_by_id[each] for each in bare.query.required_fact_ids]
    turns = {each.turn for each in labels}
    evidence = [fact for fact in bare.history.facts if fact.turn in turns]
    evidence += filter(None, (each.triple for each in labels))

    def longest(chain: Chain) -> Chain:
        used, start = {hop.turn for hop in chain.hops}, chain.entities[0]
        longer = (
            longest(Chain((fact, *chain.hops), (other, *chain.entities)))
            for fact in (evidence if len(used) < _MOST_HOPS else ())
            if fact.turn not in used and start in (fact.subject, fact.object)
            for other in {fact.subject, fact.object}.difference(chain.entities)
        )
        return max(longer, key=lambda each: len(each.hops), default=chain)

    ends = (end for fact in evidence for end in (fact.object, fact.subject) if bare.fits(end))
    chains = (longest(Chain((), (end,))) for end in ends)
    return max(chains, key=lambda each: len(each.hops), default=Chain((), ()))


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
        sentence += f" and {old} of the {counted(len(answer.replaced), 'old value')} of its hops"
    if answer.query.ground_truth is None and not answer.query.unanswerable:
        return f"{sentence}. No label confirms the answer."
    return sentence + (". Some evidence did not arrive." if answer.evidence_found is False else ".")
