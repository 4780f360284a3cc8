"""A quick test that passes over most small talk before it is parsed."""

import re

from memdash.english.numbers import NUMBER_WORDS
from memdash.extract.lexicon import PERSONAL, PLACING, WORKING
from memdash.extract.states import STATES
from memdash.extract.verbs import FORMS

_NO_STATEMENT = re.compile(
    r"(?:Please )?(?:[Aa]lways|[Nn]ever(?! mind)) |[\"“][^\"”]{60}|\*\*[^*]+\*\*:(?: \S+){5}"
    r"|(?:It|That)['’]s (?:so |really |always )?(?!going)\w+ (?:to|how|that|when) "
    r"|(?:Hi|Hey|Hello|Thanks|Thank you|Wow|Congrats|Yeah|Bye),? \w+\W*$"
)
_NAME_OR_NUMBER = re.compile(r"[A-HJ-ZÀ-ÞΑ-Я\d`\"“_]|I\w")
_NAMES_ITS_SUBJECT = re.compile(
    r"(?!(?:It|That|This|There|Here|What|I|You|We|They|Let|Life|Everything)\b)[^\W\d]+"
    r"(?:['’]s|, the|(?: [a-z]+){0,2} (?:is|are|has|will|does|the))\b|(?:The|Our) "
)
_TELLING_PHRASE = re.compile(
    r" (?:ha(?:s|ve) (?:an?|no) |is |do (?:the|his|her))"
    r"|^i(?: am|['’]m) (?:\w+ )?an? "
)
_IDENTIFIER = re.compile(r" (?:to|in|on|from|at) (?:the )?[a-z]+-[a-z]")
# With no name or figure, a sentence that opens so is a remark.
_REMARKING = ("that", "this ", "there", "you", "it's", "it was", "thank", "let", "what", "how")
_CAPITALISED_OR_NUMBER = re.compile(rf"(?:{_NAME_OR_NUMBER.pattern})\w*")
_OF_ONESELF = re.compile(
    r"\b(?:own|play|speak|stud(?:y|ied)|teach|drive|prefer|hate|volunteer|adopted|joined|signed up"
    r"|t(?:ook|aken) up|work as|allergic|favou?rite|i(?: am|['’]m) an?)\b"
)
_WORD = re.compile(r"[a-z]+")
_TELLING_VERBS = PERSONAL | WORKING | PLACING
_TELLING_WORDS = frozenset(
    (
        *(form for form, (base, _) in FORMS.items() if base in _TELLING_VERBS),
        *(STATES - {"up", "done"}),
        *(NUMBER_WORDS.keys() - {"one"}),
        *"allergic chose chosen stopped left take takes took taken instead longer".split(),
        *"volunteer signed joined adopted bought includes remains through".split(),
    )
)


def may_state_a_fact(sentence: str) -> bool:
    """False for a sentence with no name, no figure and no word that could relate two things."""
    if _NO_STATEMENT.match(sentence):
        return False
    if _NAME_OR_NUMBER.search(sentence, 1) or not sentence[0].isupper():
        return True
    said = sentence.lower()
    if said.startswith(_REMARKING):
        return False
    return (
        not _TELLING_WORDS.isdisjoint(_WORD.findall(said))
        or bool(_NAMES_ITS_SUBJECT.match(sentence))
        or ("-" in said and bool(_IDENTIFIER.search(said)))
        or (said.startswith(("i", "my", "he", "she", "his")) and bool(_TELLING_PHRASE.search(said)))
    )


def may_be_plain(sentence: str, listener: str | None) -> bool:
    """For loose talk: whether it has a figure, a name besides the listener's, or a pastime."""
    for found in _CAPITALISED_OR_NUMBER.finditer(sentence, 1):
        if not (listener and listener.startswith(found[0])):
            return not _NO_STATEMENT.match(sentence)
    return _OF_ONESELF.search(sentence.lower()) is not None
