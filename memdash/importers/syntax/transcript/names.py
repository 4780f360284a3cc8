"""Whether the words before a colon are someone's name, or only a label in a message."""

import re
from functools import lru_cache

from memdash.importers.draft import role_of

_LABELS = re.compile(
    r"(?:notes?|nb|p\.?s|examples?|for example|warning|error|info|debug|todo|tip|important|summary"
    r"|output|input|results?|reasons?|reasoning|sources?|link|url|title|subject|date|time|agenda"
    r"|participants|attendees|pros|cons|update|edit|status|transcript|exported|generated|created"
    r"|updated|step|option|meeting|location|duration|topic|description|conclusion|tl;?dr"
    r"|action items?|next steps?|day|week|part|phase)(?: \d+)?|(?:step|option) \w+",
    re.I,
)
# "Thanks, Karl:" has the form of "Berg, Karl:".
_ADDRESS = re.compile(
    r"(?:hi|hey|hello|thanks|sorry|yes|no|ok|okay|well|so|also|sure|right|please|first|finally"
    r"|however),",
    re.I,
)
_AGENT = re.compile(r"(?:agent|bot|critic|reviewer|planner|supervisor|moderator|judge)$", re.I)
_PHONE = re.compile(r"\+?\d[\d ()-]{5,20}")
_PARTICLES = frozenset(
    "af al ap bin bint da das de del della den der di do dos du e el la las le los ten ter van "
    "von y zu".split()
)
# Beside one another, these say who is the user and who the assistant.
_CHAT_ROLES = {
    **dict.fromkeys(("you", "me", "prompt"), "user"),
    **dict.fromkeys(("claude", "gemini", "copilot", "github copilot", "response"), "assistant"),
}
_MOST_WORDS = 4  # and one more for each particle, as in Spanish names


def is_agent(name: str) -> bool:
    """Whether it names a part that an agent commonly plays beside the assistant."""
    return bool(_AGENT.search(name))


def is_label(words: str) -> bool:
    return bool(_LABELS.fullmatch(words))


@lru_cache(maxsize=4096)
def is_name(words: str) -> bool:
    """One word, a phone number, or a few words of which none after the first is in lower case."""
    if _PHONE.fullmatch(words):
        return True
    first, *others = words.removeprefix("~").split() or [""]
    rest = [word for word in others if word not in _PARTICLES]
    if (
        len(rest) >= _MOST_WORDS + len(others) - len(rest)
        or is_label(words)
        or _ADDRESS.match(words)
    ):
        return False
    if words.count(",") > 1 or re.search(r"[!?。，、`]|\w{4}\.(?: |$)(?<!Prof\. )", words):
        return False
    has_letters = any(letter.isalpha() or ord(letter) > 0x2600 for letter in words)
    return has_letters and not first[:1].isdigit() and not any(word.islower() for word in rest)


@lru_cache(maxsize=4096)
def role_in_chat(name: str) -> str | None:
    """The role that a name such as "You" or "🤖 Assistant" has in a chat with a model."""
    word = re.sub(r"^\W+|\W+$", "", name[:60]).lower()
    return role_of(word) or _CHAT_ROLES.get(word)
