"""Reads a short sentence as two things and the words that join them, with no parsing.

The parser stumbles over long names and unknown words. This reading takes each name whole, and
whatever stands around the names as the relation, so it leaves out nothing that the sentence says.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from memdash.english.calendar import WEEKDAYS
from memdash.extract.verbs import FORMS, PAST, PRESENT

_LONGEST = 200  # characters
_CAPITAL = r"(?:[a-z]{1,2}(?=[A-Z]))?[^\W_a-zß-ÿ][^\s;:]*"
_JOINING = "of|the|and|&|d[aeiu]|d[eo][lrs]|v[ao]n|l[ae]|al|bin"
_NAME = rf"{_CAPITAL}(?: (?:(?:{_JOINING}) ){{0,2}}{_CAPITAL})*"
# Before its verb a name may hold any short word. After it, "in" would more often start a place.
_TITLE = rf"{_CAPITAL}(?: (?:(?:{_JOINING}|in|on|for|to|as|a|with) ){{0,2}}{_CAPITAL})*"
_WORD = r"[a-z][\w-]*"
_PREPOSITION = "(?:of|in|at|on|by|to|for|with|from|as|under|through)"
_NOUN = rf"(?!(?:{_PREPOSITION}|the|an?|is|are|was|were|has|have|and|or)\b){_WORD}"
_SENTENCE = re.compile(
    rf"(?:The (?P<lead>(?:{_WORD} ){{1,8}}?(?:(?:{_PREPOSITION}|where|(?:that|who|which) {_WORD}) "
    rf"(?:the )?))|The (?=[a-z]))?"
    rf"(?P<subject>{_TITLE}|{_NOUN})(?P<middle>(?: {_WORD}){{1,9}}?) "
    rf"(?P<object>{_NAME}(?: {_NOUN}){{0,3}}"
    rf"|(?:(?<= of )|(?<= in )|(?<= as )|(?<= is )|(?<= a )|(?<= an )|(?<= for )|(?<= with )"
    rf"|(?<=s )|(?<= to )){_NOUN}(?: {_NOUN}){{0,3}})"
)
_ASIDE = re.compile(r"^[^:]{1,24}: |^(?:Note|Remember) that | (?:now|currently|also|still)\b")
_WEEKDAY = "|".join(WEEKDAYS)
_NOT_PLAIN = re.compile(
    r"(?:^(?:I|We|You|He|She|It|They|Th(?:is|at|ere|ese|ose)|Here|My|Our|Your|H(?:is|er)|Its|Their)"
    r"|\b(?:I(?! of)|we|you|he|she|it|they|me|us|him|them|my|our|your|his|her|its|their"
    r"|this|not|no|never"
    r"|but|so|because|or|than|instead|when|while|until|if))\b"
    rf"|n't|[?(\"]|!$|\d,|'s$|, [a-z]|^(?i:{_WEEKDAY}|always|never|please)\b"
)
# Other ways to say "The role of Holder is Value".
_ROLE = rf"(?P<role>(?:{_NOUN}|[A-Z]{{2,4}})(?: {_NOUN}){{0,2}})"
_INVERTED = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<value>{_TITLE}(?: {_NOUN})?) (?:is|was) the {_ROLE} of (?P<holder>.+)",
        rf"(?P<holder>.+) has (?P<value>.+) as (?:its|his|her|their) {_ROLE}",
        rf"(?:In|At|For) (?P<holder>{_NAME}), the {_ROLE} is (?P<value>.+)",
    )
]
_AUXILIARIES = frozenset("is are was were has have had will".split())
_FINITE = (PAST, PRESENT)


class Reading(NamedTuple):
    subject: str
    predicate: str
    object: str
    is_sure: bool  # both ends are names, or the relation has a noun that says what the object is


@lru_cache(maxsize=256)
def read_plainly(sentence: str) -> Reading | None:
    """The two ends of a sentence that says one thing of them, or None.

    >>> read_plainly("The agency that represents Ana de Wit is Fox, Hart & Co.")[:3]
    ('Ana de Wit', 'AGENCY_THAT_REPRESENTS', 'Fox, Hart & Co')
    """
    said = _ASIDE.sub("", sentence).removesuffix(".")
    if len(said) > _LONGEST:
        return None
    if role := next(filter(None, (each.fullmatch(said) for each in _INVERTED)), None):
        said = f"The {role['role'].lower()} of {role['holder']} is {role['value']}"
    found = not _NOT_PLAIN.search(said) and _SENTENCE.fullmatch(said)
    if not found:
        return None
    subject, middle, value = found["subject"].rstrip(","), found["middle"].split(), found["object"]
    lead = (found["lead"] or "").split()
    verb = next((at for at, word in enumerate(middle) if word in _AUXILIARIES), None)
    if verb is None:
        verb = next((at for at, word in enumerate(middle) if _may_be_a_verb(word)), None)
    if verb is None:
        return None
    if subject.endswith(("'s", "s'")) and verb:
        subject = subject.removesuffix("'s").removesuffix("'")
        lead = [*lead, *middle[:verb]]
    elif all(re.fullmatch(_NOUN, word) for word in middle[:verb]):
        subject = " ".join((subject, *middle[:verb]))
    else:
        return None
    relation = [word for word in (*lead, *middle[verb:]) if word != "the"]
    if relation[-1] in ("a", "an"):
        relation.pop()
    if lead and middle[-1] in _AUXILIARIES:  # "the owner of X is" is OWNER
        relation = relation[:-2] if relation[-2] == "of" else relation[:-1]
    elif relation[0] in _AUXILIARIES and relation[1:] and relation[1].endswith("ed"):
        relation = relation[1:]
    names_a_role = bool(lead and not subject.islower()) or middle[-3::2] == ["the", "of"]
    are_names = [not end.islower() for end in (subject, value)]
    is_sure = all(are_names) or names_a_role or (are_names[1] and middle[-1] == "by")
    return Reading(subject, "_".join(relation).upper().replace("-", "_"), value, is_sure)


def _may_be_a_verb(word: str) -> bool:
    return FORMS[word][1] in _FINITE if word in FORMS else word.endswith(("ed", "s"))
