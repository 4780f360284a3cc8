"""The conversation ranker, and then the graph: follow links, walk, and stop at the answer."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from memdash.core import Snippet
from memdash.extract.values import MEASURES, kind_of
from memdash.memories.graph.asked import Asked
from memdash.memories.graph.edge import Edge
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.lines import lines_of
from memdash.memories.graph.links import link_signals, sparse
from memdash.memories.graph.nodes import Node, Nodes
from memdash.memories.graph.walk import Path, paths
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.search import Search
from memdash.retrieval.ranker.signals import Narrow
from memdash.retrieval.ranker.weights import load_weights
from memdash.retrieval.updates.features import rival_values
from memdash.retrieval.updates.lift import lift_updates
from memdash.retrieval.updates.scorer import is_after

_PAST_VERB = re.compile(r"\b(?:was|were)\b|(?<!\bis )(?<!\bare )\b\w\w+ed\b")
_STARTS = 3  # of the best rows, where a path may start
_SUSPECTS = 48  # of the best rows, checked for a change that the scorer has missed
_CHAINED = 4  # this many of the best rows bring their successors with them
_SPREAD_OF_PATHS = 0.5  # a chain this far behind the best has a third of its belief
_DEEPEST_NESTING = 3


class Recall(Search):
    def __init__(
        self, question: str, index: PassageIndex, nodes: Nodes, ledger: Ledger, with_facts: bool
    ) -> None:
        super().__init__(question, index)
        self._nodes, self._ledger = nodes, ledger
        self._asked = asked = Asked(self.match, nodes.entities_among)
        self._suspected = lift_updates(self, ledger.updates)
        self.first_own_signal = len(self.signals)  # those before it are `ranked`'s
        weights, seeds = load_weights("facts" if with_facts else "links"), self.seeds()
        self._leaders = [row for row, _ in seeds]
        self.add(link_signals(asked, nodes, seeds), weights)
        newer = {row: math.sqrt(belief) for seed, belief in seeds for row in self._successors(seed)}
        self.add(sparse({"newer_value": newer}), weights)
        found = paths(asked, nodes, ledger, self._leaders[:_STARTS], self.cells)
        self.path = found[0] if found else None
        if found:
            self.add(self._path_signals(found), weights)

    def snippets(self) -> Iterator[Snippet]:
        """The lines to send, best first."""
        rows: Iterable[int]
        if self.path and not self.index.use and self._settles_the_question(self.path):
            rows = [*self._rows_of(self.path), *self._possible_updates(self.path)]
        else:
            rows = self.ranked()
        sent = self._passed_over()
        for place, ranked in enumerate(rows):
            for row in (ranked, *self._successors(ranked)) if place < _CHAINED else (ranked,):
                if row not in sent:
                    sent.add(row)
                    node = self._nodes.by_row[row]
                    yield from lines_of(node, self._ledger, self._wants_outdated(node))

    def _rows_of(self, path: Path) -> list[int]:
        return list(dict.fromkeys(self._nodes.row_of[edge] for edge in path.edges))

    def _path_signals(self, found: Sequence[Path]) -> Iterator[Narrow]:
        """For the best chain's rows, and those of each that starts at an entity of the question."""
        asked, best = self._asked, found[0]
        reached: dict[int, float] = {}
        for path in reversed(found):  # so that the best chain through a row counts
            first = path.edges[0]
            if len(path.edges) > 1 and (asked.names(first.subject) or asked.names(first.object)):
                belief = math.exp((path.score - best.score) / _SPREAD_OF_PATHS)
                reached |= dict.fromkeys(self._rows_of(path), belief)
        nested = min(asked.links, _DEEPEST_NESTING) / _DEEPEST_NESTING
        covered = dict.fromkeys(self._rows_of(best), asked.share[best.bits])
        return sparse(
            {
                "reached": reached,
                "reached_as_nested": {row: nested * belief for row, belief in reached.items()},
                "on_join" if len(covered) > 1 else "on_path": covered,
            }
        )

    def _passed_over(self) -> set[int]:
        """The rows that only give an older value for a hop, where the question asks for one."""
        question, nodes = self.match.question, self._nodes
        names_the_past = question.about_past and not question.only_by_tense
        if not self.path or question.several or names_the_past:
            return set()
        is_asked_of = self._asked.entities[:1] == [self.path.edges[0].holder]
        older = (old for edge in self.path.edges for old in self._ledger.older_values(edge))
        rows = (nodes.row_of[old] for old in older if is_asked_of and old in nodes.row_of)
        return {row for row in rows if len(nodes.by_row[row].edges) == 1}

    def _successors(self, row: int) -> Iterator[int]:
        for edge in self._nodes.by_row[row].edges:
            if edge.closed_by and not edge.is_record:
                yield self._nodes.row_of.get(edge.successor, row)

    def _wants_outdated(self, node: Node) -> bool:
        question = self.match.question
        if closers := [edge.closed_by for edge in node.edges if edge.closed_by]:
            if question.several and all(map(_may_only_add, closers)):
                return True
            # "Where was X born?" has its tense from the fact, and asks for no earlier value.
            if question.only_by_tense and all(map(_is_told_as_past, closers)):
                return False
        return question.about_past

    def _settles_the_question(self, path: Path) -> bool:
        """Whether the path accounts for every word, and ends in the one value that there can be."""
        match, last, question = self.match, path.edges[-1], self.match.question
        nodes, rows = self._nodes.by_row, self._rows_of(path)
        unexplained = [term for bit, term in enumerate(match.tracked) if not path.bits >> bit & 1]
        current = (row for row in self._leaders if lines_of(nodes[row], self._ledger, False))
        return (
            bool(path.bits)
            and all(term in question.focus for term in (*unexplained, *match.unknown))
            and not (question.about_past or question.several or match.speakers)
            and next(current, rows[0]) in rows
            and path.end == last.value
            and all(edge.is_listed and edge.is_read for edge in path.edges)
            and self._asked.fit(path.end).is_wanted
            and self._ledger.has_one_value(last)
            and all(nodes[row].says_just_its_facts for row in rows)
        )

    def _possible_updates(self, path: Path) -> Iterator[int]:
        """Every later row that could change a fact of the path, whatever the scorer makes of it.

        Such a row has a word of the question, a value with a word of change, or a value that could
        take an old one's place. It may also come earlier, if its date is later.
        """
        nodes, stated = self._nodes, [edge.claim for edge in path.edges if edge.claim]
        first = min(self._rows_of(path))
        for row in islice(self.ranked(), _SUSPECTS):
            claims = [edge.claim for edge in nodes.by_row[row].edges if edge.claim]
            is_later = row > first or any(is_after(new, old) for new in claims for old in stated)
            may_change = (
                self._asked.bits[row]
                or any(new.announces_change and new.values for new in claims)
                or any(rival_values(old, new) for new in claims for old in stated)
            )
            if row in self._suspected or (is_later and may_change):
                yield row


def _is_told_as_past(edge: Edge) -> bool:
    """Whether its sentence tells of the past, and not of a change."""
    has_a_past_verb = _PAST_VERB.search(edge.sentence) is not None
    return has_a_past_verb and not (edge.claim is None or edge.claim.announces_change)


def _may_only_add(new: Edge) -> bool:
    """Whether it closed a fact with no figure and no word of change, so that both may hold."""
    is_a_change = new.negated or new.claim is None or new.claim.announces_change
    return new.is_read and not is_a_change and kind_of(new.value) not in MEASURES
