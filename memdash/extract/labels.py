"""Lines of the form "Key: value"."""

import re

from memdash.extract.clauses import NOUN_PHRASE, main_verb
from memdash.extract.frame import Triple, predicate
from memdash.extract.phrases import Referents, Thing
from memdash.extract.tokens import tags_of, tokenise

_LABELLED = re.compile(r"\**([^\W\d][\w'’ /-]{1,39}?)\**:\**\s+(\S[^:]{0,59}?)\.?")
_REMARKS = frozenset(
    """note notes idea option proposal update reminder news correction question answer example
    warning error tip hint ps fyi todo step re subject edit thought guess vote suggestion problem
    issue thing one also again exception traceback output input result summary aside""".split()
)
_TITLES = frozenset("project service ticket task name client customer order item product".split())


class LabelReader:
    """Reads such lines. Those after a title, such as "Project: Atlas", are about what it names."""

    def __init__(self, referents: Referents) -> None:
        self._referents = referents
        self.topic: Thing | None = None

    def triple(self, line: str) -> Triple | None:
        if not (labelled := _LABELLED.fullmatch(line)):
            return None
        label = re.sub(r"^(?:new|current|updated) ", "", labelled[1].lower())
        key, said = tokenise(f"the {label}"), tokenise(f"is {labelled[2]}")[1:]
        is_plain = len(key) <= 5 and all(token.tag in "wNns" for token in key[1:])
        is_a_value = (
            NOUN_PHRASE.fullmatch(tags_of(said)) and len(said) <= 4 and main_verb(said) is None
        )
        if not (is_plain and is_a_value) or key[-1].low in _REMARKS:
            return None
        thing, value = self._referents.thing(key), self._referents.thing(said)
        if not (thing and value) or (not value.specific and len(said) > 1):
            return None
        if key[-1].low in _TITLES and len(key) == 2 and value.named:
            self.topic = value
            return None
        if self.topic and not thing.named:
            return Triple(self.topic, predicate(thing.text), value)
        return Triple(thing, "IS", value)
