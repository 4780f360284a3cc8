"""The rule-based extractor: sentences to facts, with the conversation so far in mind."""

from dataclasses import replace

from memdash.core import Fact, Turn
from memdash.english.tone import Tone
from memdash.extract.frame import Triple
from memdash.extract.mood import asserted_part, is_question
from memdash.extract.names import names_in
from memdash.extract.phrases import Referents, Thing
from memdash.extract.plain import read_plainly
from memdash.extract.prose import Span
from memdash.extract.records import RecordReader
from memdash.extract.retractions import FORGET, regrets, rejects, takes_back, to_forget
from memdash.extract.statements import is_the_assistant, statements
from memdash.extract.timing import timing_of, without_its_start
from memdash.extract.tokens import tokenise
from memdash.extract.triples import triples_of
from memdash.text import words

_INTERJECTION = 12  # characters


class RuleExtractor:
    """Reads facts from one conversation's turns. They come in order, since pronouns look back."""

    def __init__(self) -> None:
        self._referents = Referents()
        self._tone = Tone()
        self._records = RecordReader()
        self._latest: dict[str, list[Fact]] = {}  # of each speaker's last sentence
        self._previous_speaker = ""

    def extract(self, turn: Turn) -> list[Fact]:
        if turn.role == "tool":
            return self._records.facts(turn)
        if turn.calls:
            self._records.expect(turn.calls)
        self._referents.begin_turn(turn.speaker)
        self._tone.hear(turn.text)
        facts: list[Fact] = []
        for span in statements(turn):
            found = self._facts_in(turn, span)
            if found or span[1] - span[0] > _INTERJECTION or turn.text[span[1] - 1] == "?":
                self._latest[turn.speaker] = [fact for fact in found if not fact.negated]
            facts += found
        if not facts and len(turn.text) > _INTERJECTION:
            self._latest.pop(turn.speaker, None)
        self._previous_speaker = turn.speaker
        return facts

    def _facts_in(self, turn: Turn, span: Span) -> list[Fact]:
        sentence = turn.text[slice(*span)]
        blank = Fact(turn.speaker, FORGET, "", turn.number, sentence=sentence, span=span)
        if not is_the_assistant(turn) and (wanted := self._to_forget(turn, sentence)):
            return [replace(blank, object=wanted)]
        facts = [
            replace(each, turn=turn.number, negated=True, sentence=sentence, span=span)
            for each in self._withdrawn(turn, span)
        ]
        for triple in self._triples(turn, sentence):
            tense, day = timing_of(triple, sentence, turn.at and turn.at.date())
            said = triple.subject.text, triple.predicate, triple.object.text
            facts.append(Fact(*said, turn.number, triple.negated, None, sentence, span, tense, day))
        return list(dict.fromkeys(facts))

    def _to_forget(self, turn: Turn, sentence: str) -> str | None:
        """What a request to forget is about, in words that do not repeat the value."""
        for last in self._latest.get(turn.speaker, [])[:1] if regrets(sentence) else ():
            is_own = last.subject == turn.speaker
            return " ".join(("my", *words(last.predicate))) if is_own else last.subject
        return to_forget(sentence)

    def _withdrawn(self, turn: Turn, span: Span) -> list[Fact]:
        """The facts that "scratch that" or "that's wrong" calls untrue."""
        sentence = turn.text[slice(*span)]
        if takes_back(sentence):
            return self._latest.get(turn.speaker, [])
        may_reject = span[0] <= _INTERJECTION and not is_the_assistant(turn)
        return (
            self._latest.get(self._previous_speaker, []) if may_reject and rejects(sentence) else []
        )

    def _triples(self, turn: Turn, sentence: str) -> list[Triple]:
        asserted = without_its_start(asserted_part(sentence))
        is_loose = self._tone.is_loose or sentence.endswith("!")
        found = triples_of(tokenise(asserted), self._referents, is_loose)
        if asserted == sentence and not is_loose:
            found = _with_whole_names(found, sentence)
        if is_question(sentence) and not asserted:
            named = [Thing(name, named=True) for name in names_in(sentence)]
            self._referents.remember(*named, doer=next(iter(named), None))
        elif not found and (full := [name for name in names_in(asserted) if " " in name]):
            self._referents.remember(Thing(full[-1], named=True))  # "Found one, Lucy Tran. She…"
        if not is_the_assistant(turn):
            self._referents.topics.update(each.subject.text for each in found)
            return found
        # An assistant's fact must be of the user's world, and not of the world at large.
        known = self._referents.topics
        return [
            each
            for each in found
            if each.object.specific and (each.subject.definite or each.subject.text in known)
        ]


def _with_whole_names(found: list[Triple], sentence: str) -> list[Triple]:
    """The plain reading of a sentence, where the parser gave nothing or cut a name short."""
    plain = read_plainly(sentence)
    if not (plain and plain.is_sure):
        return found
    said = {word for each in found for word in words(f"{each.subject.text} {each.object.text}")}
    named = [word for word in f"{plain.subject} {plain.object}".split() if not word.islower()]
    is_cut = not said.issuperset(set(words(" ".join(named))) - {"the", "a"})
    is_vague = [each.predicate for each in found] == ["HAS"]  # "X has Y as its lead"
    is_split = len(found) > 1 and (" and " not in sentence or " of " in plain.object)  # no list
    if found and not (is_cut or is_vague or is_split):
        return found
    subject, value = (Thing(end, not end.islower(), True) for end in (plain.subject, plain.object))
    return [Triple(subject, plain.predicate, value)]
