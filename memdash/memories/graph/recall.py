"""The conversation ranker, and then the graph: spread, walk, and stop with the answer in hand."""

from collections.abc import Iterable, Iterator, Set

import numpy as np

from memdash.core import Snippet
from memdash.extract.relations import NEWS, REPLACEMENT
from memdash.extract.values import likeness
from memdash.memories.graph.asked import Asked
from memdash.memories.graph.ledger import Ledger
from memdash.memories.graph.lines import lines_of
from memdash.memories.graph.nodes import Nodes
from memdash.memories.graph.records import record_features, record_offers
from memdash.memories.graph.spreading import fact_signals, link_signals, stated_signals
from memdash.memories.graph.walk import Path, best_path
from memdash.retrieval.ranker.index import PassageIndex
from memdash.retrieval.ranker.next_step import Offer
from memdash.retrieval.ranker.search import Search
from memdash.retrieval.ranker.weights import load_weights

_UPDATE_MARGIN = 5.0  # in log odds below the best row
_LEADERS = 10
_STARTS = 5
_CHAINED = 4  # this many of the best rows bring their chains with them
_JOIN_SHARE = 0.7  # of the question, that a path must cover to be sent as one


class Recall(Search):
    def __init__(
        self, question: str, index: PassageIndex, nodes: Nodes, ledger: Ledger, with_facts: bool
    ) -> None:
        super().__init__(question, index)
        self._nodes, self._ledger = nodes, ledger
        self._asked = asked = Asked(self.match)
        self.first_own_signal = len(self.signals)  # those before it are `ranked`'s
        self.path: Path | None = None
        self._path_rows: list[int] = []
        weights = load_weights("facts" if with_facts else "links")
        self.add(link_signals(asked, nodes, self.seeds), weights)
        if not (with_facts and nodes.row_of):
            return
        self.add(stated_signals(asked, nodes), weights)
        self.add(fact_signals(asked, nodes, ledger, self.seeds), weights)
        self._leaders = self.leading(_UPDATE_MARGIN, _LEADERS)
        self.path = best_path(asked, nodes, ledger, self._leaders[:_STARTS], self.scores)
        if self.path:
            self._path_rows = list({nodes.row_of[edge]: None for edge in self.path.edges})
            name = "on_join" if len(self._path_rows) > 1 else "on_path"
            self.add([(name, np.array(self._path_rows), asked.share[self.path.bits])], weights)
        if nodes.records and (step := self.next_step):
            step.add(record_features(step.identifiers, nodes), load_weights("records"))

    def snippets(self, in_view: Set[int]) -> Iterator[Snippet]:
        """The lines to send, best first."""
        nodes, ledger, about_past = self._nodes.by_row, self._ledger, self.match.question.about_past
        offers: list[Offer] = []
        if step := self.next_step:
            chances = step.chances(in_view)
            offers = record_offers(chances, step.identifiers, self._nodes, ledger)
            rows: Iterable[int] = step.ranked(chances, offers)
        elif self.path and self._settles_the_question(self.path):
            rows = [*self._path_rows, *self._possible_updates(self.path)]
        else:
            rows = self.ranked()
        sent: set[int] = set()
        for ranked in rows:
            if ranked < 0:
                yield offers[~ranked][0]
                continue
            for row in self._chain(ranked) if len(sent) < _CHAINED else (ranked,):
                if row not in sent:
                    sent.add(row)
                    yield from lines_of(nodes[row], ledger, about_past)

    def _chain(self, row: int) -> list[int]:
        """A row with the rest of its join, and with the rows that their pronouns refer to."""
        path = self.path
        is_join = path and row in self._path_rows and self._asked.share[path.bits] > _JOIN_SHARE
        rows = [row, *self._path_rows] if is_join else [row]
        return rows + [each for each in map(self._nodes.antecedent, rows) if each is not None]

    def _settles_the_question(self, path: Path) -> bool:
        """Every word is accounted for, and the path ends in the one value that there can be."""
        match, last, question = self.match, path.edges[-1], self.match.question
        nodes = self._nodes.by_row
        unexplained = [term for bit, term in enumerate(match.tracked) if not path.bits >> bit & 1]
        return (
            bool(path.bits)
            and all(term in question.focus for term in (*unexplained, *match.unknown))
            and not (question.about_past or question.several or match.speakers)
            and self._leaders[0] in self._path_rows
            and path.end == last.value
            and self._asked.fit(path.end).is_wanted
            and self._ledger.has_one_value(last)
            and not any(nodes[row].says_more for row in self._path_rows)
            and not any(self._still_says_something(row) for row in self._leaders)
        )

    def _still_says_something(self, row: int) -> bool:
        """An outdated row may have matched the question by a sentence that gave no fact."""
        node = self._nodes.by_row[row]
        return node.is_outdated and bool(lines_of(node, self._ledger, with_outdated=False))

    def _possible_updates(self, path: Path) -> Iterator[int]:
        """Later rows that may have changed the answer in words that no rule understood."""
        for row in self._leaders:
            if row > min(self._path_rows) and self.index.trait("asks")[row] < 1:
                node = self._nodes.by_row[row]
                has_rival = any(likeness(path.end, name) == 2 for name in node.mentions)
                announces = NEWS.search(node.passage.text) or REPLACEMENT.search(node.passage.text)
                if has_rival or (announces and self._asked.bits[row]):
                    yield row
