"""The rule-based extractor: sentences to facts, with the conversation so far in mind."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memdash.core import Fact, Turn
from memdash.extract import replies
from memdash.extract.actions import action_triples
from memdash.extract.clauses import Clause, Phrase, clauses, is_noun_phrase
from memdash.extract.frame import Argument, Frame, Triple, predicate
from memdash.extract.mood import asserted_part, is_question
from memdash.extract.phrases import Referents, Thing
from memdash.extract.prose import Span
from memdash.extract.records import RecordReader
from memdash.extract.retractions import FORGET, rejects, takes_back, to_forget
from memdash.extract.statements import statements
from memdash.extract.states import state_triples
from memdash.extract.timing import NOW, Timing, timing_of
from memdash.extract.tokens import names, tags_of, tokenise

_ORDERS = frozenset("keep tell make let take give put use add try ask remember avoid".split())
_LIKEWISE = re.compile(r"\b(?:too|as well)\W*$|^so (?:does|is|do|are)\b", re.IGNORECASE)
_INTRODUCED_REFERENCE = re.compile(
    r"(?<=\w )([A-Z]+-\d+|(?:issue|ticket|bug|case|PR) #?\d+)(?:: |, an? )"
)
_LASTING = frozenset(
    "prefer like love hate dislike enjoy use own live work take have play speak study keep want "
    "need maintain manage lead handle choose buy adopt start join do be".split()
)


class RuleExtractor:
    """Feed it one conversation's turns in order: pronouns and replies look back."""

    def __init__(self) -> None:
        self._referents = Referents()
        self._records = RecordReader()
        self._question: Phrase = ()
        self._latest: list[Triple] = []  # what "scratch that" and "me too" refer to
        self._quiet_turns = 0

    def extract(self, turn: Turn) -> list[Fact]:
        if turn.role == "tool":
            return self._records.facts(turn)
        if turn.calls:
            self._records.expect(turn.calls)
        self._referents.begin_turn(turn.speaker, turn.text)
        question, self._question = self._question, ()
        facts: list[Fact] = []
        for span in statements(turn):
            sentence = turn.text[slice(*span)]
            if wanted := to_forget(sentence):
                facts.append(
                    Fact(turn.speaker, FORGET, wanted, turn.number, sentence=sentence, span=span)
                )
                continue
            timing = timing_of(sentence, turn.at and turn.at.date())
            said = sentence.replace(timing.phrase, "") if timing.is_a_start else sentence
            found = self._from_sentence(said, question)
            question = ()
            self._latest = [each for each in found if not each.negated] or self._latest
            facts += (_fact(each, turn, span, timing) for each in dict.fromkeys(found))
        self._quiet_turns = 0 if facts else self._quiet_turns + 1
        if self._quiet_turns > 1:
            self._latest = []
        return facts

    def _from_sentence(self, sentence: str, question: Phrase) -> list[Triple]:
        if is_question(sentence):
            self._question = tokenise(sentence)
            named = [Thing(name, named=True) for name in names(self._question)]
            self._referents.remember(*named, doer=next(iter(named), None))
            return []
        asserted = asserted_part(sentence)
        if not asserted:
            return []
        tokens = tokenise(asserted)
        found = []
        if takes_back(asserted) or (rejects(asserted) and not (self._quiet_turns or question)):
            found = [replace(each, negated=True) for each in self._latest]
        elif _LIKEWISE.search(asserted) and (likewise := self._likewise(asserted, tokens)):
            return likewise
        elif question and (statement := _statement(question, asserted, tokens)):
            found = self._from_tokens(statement)
            if found and not (replies.YES.match(asserted) or replies.NO.match(asserted)):
                return found
        return found + self._from_tokens(tokens) + _topic_of_reference(asserted)

    def _from_tokens(self, tokens: Phrase) -> list[Triple]:
        found = []
        for clause in clauses(tokens):
            frame = Frame(clause, self._referents)
            kept = [each for each in self._from_frame(frame) if _worth_keeping(each, clause)]
            if kept:
                ends = kept[0].subject, kept[0].object
                # After "the primary is X", "it" is X.
                introduces = clause.verb.verb == "be" and "_" not in kept[0].predicate
                is_agent = kept[0].predicate.endswith(("_BY", "ASSIGNED_TO"))
                doer = ends[1] if introduces or is_agent else ends[0]
                self._referents.remember(*(reversed(ends) if introduces else ends), doer=doer)
            else:
                things = (t for each in (*frame.about, *frame.arguments) for t in each.things)
                self._referents.remember(*things, doer=next(iter(frame.subjects()), None))
            found += kept
        self._referents.meet_relatives(tokens)
        return found

    def _from_frame(self, frame: Frame) -> Iterator[Triple]:
        clause = frame.clause
        read = state_triples if frame.verb in ("be", "become") else action_triples
        for subject in frame.subjects():
            for triple in read(frame, subject):
                yield replace(triple, negated=triple.negated != clause.negated)
        for pair in clause.appositions:
            name, description = sorted(pair, key=lambda phrase: phrase[-1].tag not in "Nn")
            named, described = self._referents.thing(name), self._referents.thing(description)
            if named and named.named and described and description[-1].tag == "w":
                if owned := frame.possessed(Argument("", description, ())):
                    yield Triple(owned[0], predicate("has", owned[1]), named)
                elif described.definite:
                    yield Triple(described, "IS", named)

    def _likewise(self, sentence: str, tokens: Phrase) -> list[Triple]:
        """ "Redis too" repeats the last fact with another object; "So does X", another subject."""
        new_subject = sentence.lower().startswith("so ")
        phrase = tuple(token for token in tokens if token.tag not in "|,cbo")
        thing = self._referents.thing(phrase) if is_noun_phrase(phrase) else None
        if (
            not (thing and self._latest)
            or self._quiet_turns
            or (len(phrase) > 2 and not new_subject)
        ):
            return []
        last = self._latest[0]
        if new_subject or thing.is_speaker:
            return [replace(last, subject=thing)]
        return [replace(last, object=thing)] if not any(clauses(tokens)) else []


def _fact(triple: Triple, turn: Turn, span: Span, timing: Timing) -> Fact:
    if timing.phrase.lower() in f"{triple.subject.text} {triple.object.text}".lower():
        timing = NOW  # "The launch will be on 9 May" holds already
    return Fact(
        triple.subject.text,
        triple.predicate,
        triple.object.text,
        turn.number,
        triple.negated,
        sentence=turn.text[slice(*span)],
        span=span,
        tense=timing.tense,
        holds_from=timing.day,
    )


def _statement(question: Phrase, sentence: str, tokens: Phrase) -> Phrase:
    if replies.YES.match(sentence) or replies.NO.match(sentence):
        return replies.confirmed(question, yes=bool(replies.YES.match(sentence)))
    return replies.answered(question, tokens)


def _topic_of_reference(sentence: str) -> list[Triple]:
    """In "I filed BUG-12: the Uploader hangs", BUG-12 concerns the Uploader."""
    introduced = _INTRODUCED_REFERENCE.search(sentence)
    if not introduced:
        return []
    topics = names(tokenise("the " + sentence[introduced.end() :]))
    return [
        Triple(Thing(introduced[1], True), "CONCERNS", Thing(name, True)) for name in topics[:1]
    ]


def _worth_keeping(triple: Triple, clause: Clause) -> bool:
    """Small talk parses too. A fact names something, or says something lasting."""
    ends = triple.subject, triple.object
    subject = triple.subject.text.lower()
    if subject == triple.object.text.lower() or subject in _ORDERS:
        return False
    if (
        triple.subject.is_speaker
        and tags_of(clause.rest[:1]) == "r"
        and not triple.object.is_measure
    ):
        return clause.verb.verb in _LASTING
    if any(end.specific and not end.is_speaker for end in ends):
        return True
    if triple.subject.is_speaker:
        if clause.subject and clause.subject[0].low in ("you", "your"):
            return False
        is_chore = clause.ongoing or (clause.future and not triple.object.definite)
        return clause.verb.verb in _LASTING and not is_chore
    if clause.subject and clause.subject[0].tag == "r":
        # "We chose green for the study" has become a fact about the study.
        return clause.subject[0].low in ("i", "we") and triple.subject.definite
    if triple.object.is_speaker:
        return clause.passive or clause.verb.verb == "be"
    # Without a name or an article to go by, only a writer who uses no capitals gets the benefit.
    is_topic = triple.subject.definite or clause.subject[0].text.islower()
    is_topic |= clause.passive and triple.object.definite
    return is_topic and (clause.future or not clause.ongoing)
