"""The conversation ranker, and then the graph: spread, walk, and stop with the answer in hand."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from memdash.core import Snippet
from memdash.memories.graph.asked import Asked
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.fact_signals import history_signals, stated_signals, walk_signals
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.lines import lines_of
from memdash.memories.graph.links import anchor_signals, link_signals
from memdash.memories.graph.nodes import Node, Nodes
from memdash.memories.graph.walk import Path, paths
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.search import Search
from memdash.retrieval.ranker.signals import Seeds
from memdash.retrieval.ranker.weights import load_weights
from memdash.retrieval.updates.features import rival_values
from memdash.retrieval.updates.lift import lift_updates
from memdash.retrieval.updates.scorer import is_after

_PAST_VERB = re.compile(r"\b(?:was|were)\b|(?<!\bis )(?<!\bare )\b\w\w+ed\b")
_STARTS = 3  # of the best rows, where a path may start
_SUSPECTS = 48  # of the best rows, checked for a change that the scorer has missed
_CHAINED = 4  # this many of the best rows bring their chains with them
_JOIN_SHARE = 0.7  # of the question, that a path must cover to be sent as one


class Recall(Search):
    def __init__(
        self, question: str, index: PassageIndex, nodes: Nodes, ledger: Ledger, with_facts: bool
    ) -> None:
        super().__init__(question, index)
        self._nodes, self._ledger = nodes, ledger
        self._asked = asked = Asked(self.match, nodes.entities_among)
        self._suspected = lift_updates(self, ledger.updates)
        self.first_own_signal = len(self.signals)  # those before it are `ranked`'s
        self.path: Path | None = None
        self._path_rows: list[int] = []
        weights = load_weights("facts" if with_facts else "links")
        has_facts = with_facts and bool(nodes.row_of)
        self.add(anchor_signals(asked, nodes), weights)
        if has_facts:
            self.add(stated_signals(asked, nodes), weights)
        seeds = self.seeds()
        self._leaders = [row for row, _ in seeds]
        current = self._brought_up_to_date(seeds)
        self._best = current[0][0]
        self.add(link_signals(asked, nodes, current, self.cells), weights)
        if not has_facts:
            return
        self.add(history_signals(asked, nodes, seeds), weights)
        if found := paths(asked, nodes, ledger, self._leaders[:_STARTS], self.cells):
            self.path = found[0]
            self.add(walk_signals(asked, nodes, found), weights)
            self._path_rows = list({nodes.row_of[edge]: None for edge in self.path.edges})
            name = "on_join" if len(self._path_rows) > 1 else "on_path"
            covered = [asked.share[self.path.bits]] * len(self._path_rows)
            self.add([(name, self._path_rows, covered)], weights)

    def snippets(self) -> Iterator[Snippet]:
        """The lines to send, best first."""
        nodes, ledger = self._nodes.by_row, self._ledger
        rows: Iterable[int]
        if self.path and not self.index.use and self._settles_the_question(self.path):
            rows = [*self._path_rows, *self._possible_updates(self.path)]
        else:
            rows = self.ranked()
        sent = self._passed_over()
        most_chained = len(sent) + _CHAINED
        for ranked in rows:
            for row in self._chain(ranked) if len(sent) < most_chained else (ranked,):
                if row not in sent:
                    sent.add(row)
                    if nodes[row].turn.number in ledger.disturbed:
                        yield from lines_of(nodes[row], ledger, self._wants_outdated(row))
                    else:
                        yield nodes[row].with_facts()

    def _passed_over(self) -> set[int]:
        """The rows that only give an older value for a hop, where the question asks for one."""
        question, nodes = self.match.question, self._nodes
        if (
            not self.path
            or question.several
            or (question.about_past and not question.only_by_tense)
        ):
            return set()
        is_asked_of = self._asked.entities[:1] == [self.path.edges[0].holder]
        older = (old for edge in self.path.edges for old in self._ledger.older_values(edge))
        rows = (nodes.row_of[old] for old in older if is_asked_of and old in nodes.row_of)
        return {row for row in rows if len(nodes.by_row[row].edges) == 1}

    def _wants_outdated(self, row: int) -> bool:
        question, node = self.match.question, self._nodes.by_row[row]
        if question.several and _may_be_one_of_several(node):
            return True
        # "Where was X born?" has its tense from the fact, and asks for no earlier value.
        closers = [edge.closed_by for edge in node.edges if edge.closed_by]
        if question.only_by_tense and closers and all(map(_is_told_as_past, closers)):
            return False
        return question.about_past and not self._is_too_far_back(row)

    def _is_too_far_back(self, row: int) -> bool:
        """Whether the row's values are older than the previous one, which is all that is asked."""
        edges, question = self._nodes.by_row[row].facts, self.match.question
        if question.several or not (edges and question.about_previous):
            return False
        return all(
            edge.closed_by
            and edge.closed_by.closed_by
            and self._share(edge.successor) > self._share(edge.closed_by)
            for edge in edges
        )

    def _share(self, edge: Edge) -> float:
        """How much of the question a fact's row has."""
        row = self._nodes.row_of.get(edge)
        return 0.0 if row is None else self._asked.share[self._asked.bits[row]]

    def _brought_up_to_date(self, seeds: Seeds) -> Seeds:
        """The seeds with each outdated row replaced by its successor, from which a join goes on."""
        beliefs: dict[int, float] = {}
        for row, belief in seeds:
            node = self._nodes.by_row[row]
            if node.is_outdated and not self.match.question.about_past:
                row = self._nodes.row_of.get(node.edges[0].successor, row)
            beliefs[row] = beliefs.get(row, 0.0) + belief
        return list(beliefs.items())

    def _chain(self, row: int) -> list[int]:
        """A row with the rest of its join, its successors, and what their pronouns refer to."""
        path = self.path
        is_join = path and row in self._path_rows and self._asked.share[path.bits] > _JOIN_SHARE
        rows = [row, *self._path_rows] if is_join else [row]
        closed = (edge for edge in self._nodes.by_row[row].edges if edge.closed_by)
        rows += (
            self._nodes.row_of.get(edge.successor, row) for edge in closed if not edge.is_record
        )
        return rows + [each for each in map(self._nodes.antecedent, rows) if each is not None]

    def _settles_the_question(self, path: Path) -> bool:
        """Whether the path accounts for every word, and ends in the one value that there can be."""
        match, last, question = self.match, path.edges[-1], self.match.question
        nodes = self._nodes.by_row
        unexplained = [term for bit, term in enumerate(match.tracked) if not path.bits >> bit & 1]
        return (
            bool(path.bits)
            and all(term in question.focus for term in (*unexplained, *match.unknown))
            and not (question.about_past or question.several or match.speakers)
            and self._best in self._path_rows
            and path.end == last.value
            and all(edge.is_listed and edge.is_read for edge in path.edges)
            and self._asked.fit(path.end).is_wanted
            and self._ledger.has_one_value(last)
            and not any(nodes[row].says_more for row in self._path_rows)
            and not any(self._still_says_something(row) for row in self._leaders)
        )

    def _still_says_something(self, row: int) -> bool:
        """Whether an outdated row has more to send, by which it may have matched the question."""
        node = self._nodes.by_row[row]
        return node.is_outdated and bool(lines_of(node, self._ledger, with_outdated=False))

    def _possible_updates(self, path: Path) -> Iterator[int]:
        """Every later row that could change a fact of the path, whatever the scorer makes of it.

        Such a row has a word of the question, a value with a word of change, or a value that could
        take an old one's place. It may also come earlier, if its date is later.
        """
        nodes, stated = self._nodes, [edge.claim for edge in path.edges if edge.claim]
        first = min(self._path_rows)
        for row in islice(self.ranked(), _SUSPECTS):
            claims = [edge.claim for edge in nodes.by_row[row].edges if edge.claim]
            if row in self._suspected or (
                (row > first or any(is_after(new, old) for new in claims for old in stated))
                and (
                    self._asked.bits[row]
                    or any(new.announces_change and new.values for new in claims)
                    or any(rival_values(old, new) for new in claims for old in stated)
                )
            ):
                yield row


def _is_told_as_past(edge: Edge) -> bool:
    """Whether its sentence tells of the past, and not of a change."""
    has_a_past_verb = _PAST_VERB.search(edge.sentence) is not None
    return has_a_past_verb and not (edge.claim is None or edge.claim.announces_change)


def _may_be_one_of_several(node: Node) -> bool:
    """Whether the values that closed its facts had no word of change, and so may add to them."""
    closers = [edge.closed_by for edge in node.edges if edge.closed_by]
    return bool(closers) and all(
        new.claim and new.is_read and not (new.negated or new.claim.announces_change)
        for new in closers
    )
