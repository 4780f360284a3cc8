"""Finds keys, tokens and passwords in text: by their own shape, and by the name of their field.

Shapes come from detect-secrets. Only its patterns are used, so none of its network checks can run.
"""

import json
import re
from collections.abc import Iterator
from functools import cache

_SHORTEST = 4
_LONGEST = 4096

# Providers that detect-secrets does not know, and keys shorter or longer than it expects.
_MORE_SHAPES = (
    r"^(?:sk|pplx|xai|nvapi|tvly)-[\w-]{20,}",
    r"^(?:[sr]k_(?:live|test)|whsec|gsk|hf|r8|npm|github_pat|lsv2_\w\w|pcsk)_[A-Za-z0-9_]{10,}",
    r"^(?:AIza[\w-]{30}|ya29\.[\w-]{20}|xapp-\d)",
)
_LONG_WORD = re.compile(r"[A-Za-z0-9_.+-]{18,}")  # twice as quick as with \w
# The shapes that span more than one such word. The group is the secret.
_PHRASES = {
    "://": r"://[^\s:/@\"']*+:([^\s/\"']{1,200})@[\w\[]",
    "hooks.slack.com": r"hooks\.slack\.com/services/([\w/]+)",
    "/bot": r"/bot(\d{8,10}:[\w-]{35})",
    "earer ": r"[Bb]earer ([\w.+/=~-]{12,})",
    "Basic ": r"(?i:authorization)\W{1,6}Basic ([\w+/=]{8,})",
    "curl ": r"curl [^\n]{0,300}?(?:-u|--user) [\"']?[^\s:]*:([^\s\"']+)",
    "mysql": r"mysql\w* [^\n]{0,200}?(?<= )-p[\"']?([^\s\"']+)",
    "PRIVATE KEY": (
        r"PRIVATE KEY(?: BLOCK)?-----(?:\s*\w[\w-]*: .*)*\s*"
        r"((?:[\w+/=]{16,}\s*)+(?:[\w+/=]+(?=\s*-----))?)"
    ),
}

_SUFFIX = r"s?(?:[_-]?(?:\d\d?|value|hash|base|prod|dev))?"
_FIELD_NAME = re.compile(
    rf"""(?:(?P<password>pass(?:word|wd|phrase|code)|(?:[_;]|db)(?:pass|pwd?))
    |secret|token|credential|cookie|authorization|(?-i:_KEY)
    |(?:api|access|account|app|auth|client|encryption|license|master|private|secret|service
        |signing|subscription)[ _-]?key){_SUFFIX}$""",
    re.IGNORECASE | re.VERBOSE,
)
_HINT = re.compile(rb"pass|pw|secret|token|credential|cookie|authoriz|key")
# From a hint on: the rest of a name, what links it to a value, and the value.
_FIELD = re.compile(
    rf"""(?P<name>[\w-]{{2,24}}+)[*"'`\]]{{0,2}}
    (?P<link>\s+value:[ ]*|[ \t]*(?::=|=>|={{1,3}}|:|>)[* \t]*
        |(?:[ ](?:for|of)[ ][^\n=:]{{1,40}}?)?[ ](?:is(?:[ ]now)?|was|to):?[ ]|[ ])
    (?:(?:bearer|token|basic)[ ])?
    (?:(?P<quote>["'`])(?P<quoted>[^\n]{{0,{_LONGEST}}}?)(?P=quote)
        |["']?(?P<bare>[^\s"'`<]{{1,{_LONGEST}}}))""",
    re.IGNORECASE | re.VERBOSE,
)
# Names that end like a secret's, and hold something that anyone may see.
_HARMLESS_NAME = re.compile(
    r"(?:page|next|continuation|sync|max|min|num|input|output|total|[be]os|pad|unk"
    r"|public|publishable|primary|foreign|partition|sort|cache|storage|metadata)[_-]?(?:token|key)",
    re.IGNORECASE,
)
# What stands where a secret would, and is none.
_STAND_IN = re.compile(
    r"""^(?:\$[a-z_]+|\$[({].*|%\w+%|%\(?\w*\)?s|<.*>|\{.*\}|\[.*\]  # a variable or a template
        |(?:\.{0,2}|~)/[\w./-]*|\w+://\S*  # a path or an address
        |[\W_x]+|[ ].*)$
    |\*\*\*|\.\.\.|…|xxxx|your[_ -]|redacted|placeholder""",
    re.IGNORECASE | re.VERBOSE,
)
# An expression, or a name such as settings.SECRET_KEY or new_password1.
_CODE = re.compile(r"[\w.]*[(\[{].*|[a-z_]\w*(?:\??\.[a-z_]\w*)+|[a-z]*(?:[_-][a-z]+)+\d?", re.I)
# Words that code and forms put after "password", and defaults too common to mask wherever they are.
_COMMON_WORDS = frozenset(
    """admin argument boolean bytes changeme default disabled empty enabled example false flag
    hidden incorrect invalid missing mysql none null number option optional pass passwd password
    postgres required root secret string test text true undefined unknown user username value
    wrong""".split()
)


def secrets_in(text: str) -> Iterator[str]:
    """Each secret in the text, which may be JSON, as often as it is found.

    >>> list(secrets_in('{"user": "ines", "password": "tulip-88", "max_tokens": 4096}'))
    ['tulip-88']
    """
    try:
        record = json.loads(text) if text.startswith(("{", "[")) else None
        return iter([*_in_record(record, "")]) if record else _in_text(text)
    except (ValueError, RecursionError):
        return _in_text(text)


def _in_record(value: object, name: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            is_pair = key.lower() == "value"  # as in {"name": "DB_PASSWORD", "value": …}
            label = value.get("name") or value.get("Name") or value.get("key") or name
            yield from _in_record(inner, str(label) if is_pair else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _in_record(inner, name)
    elif isinstance(value, str | int):
        field = _FIELD_NAME.search(name[-40:])
        text = str(value).removeprefix("Bearer ").removeprefix("Basic ")
        if field and not _HARMLESS_NAME.search(name) and _is_secret(text, bool(field["password"])):
            yield text
        elif len(text) > _SHORTEST:
            yield from secrets_in(text)


def _in_text(text: str) -> Iterator[str]:
    if '\\"' in text or "\\n" in text:  # JSON that is cut short, or stands among other text
        text = re.sub(r"\\+n", "\n", re.sub(r'\\+"', '"', text))
    for word in dict.fromkeys(_LONG_WORD.findall(text)):
        if (_is_random(word) or re.match("[A-Z]{20}", word)) and _shapes().search(word[:_LONGEST]):
            yield word.rstrip(".")
    for hint, phrase in _PHRASES.items():
        found = re.findall(phrase, text) if hint in text else ()
        yield from (each.strip() for each in found if _is_secret(each, hint != "earer "))
    for hit in _HINT.finditer(text.encode("ascii", "replace").lower()):
        if (field := _FIELD.match(text, hit.start())) and (value := _value_of(field, text)):
            yield value


def _value_of(field: re.Match[str], text: str) -> str | None:
    """The secret that follows a field's name, unless that is code or the rest of a sentence."""
    before = text[max(field.start() - 30, 0) : field.end("name")]
    name, link = re.split(r"[^\w-]", before)[-1], field["link"].strip("* \t\r\n")
    if not (kind := _FIELD_NAME.search(before)) or _HARMLESS_NAME.search(name):
        return None
    is_setting = field["link"] == "=" and name.isupper()  # as in a .env file
    is_flag = name.startswith("--")
    if field["quote"]:
        value, may_be_word = field["quoted"], bool(link) or is_flag
    else:
        value = field["bare"] if is_setting else re.split(r"[&;,]\w+=", field["bare"])[0]
        value = value.rstrip(".,;:)}\\*")
        ends_line = value == field["bare"] and text[field.end() : field.end() + 1] in "\r\n"
        is_listed = link in (":", "=", "value:") and ends_line and field["link"] != " = "
        may_be_word = is_setting or is_flag or link == ">" or (is_listed and value.islower())
        if not is_setting and _CODE.fullmatch(value) and not _is_random(value):
            return None
    is_plain = (
        not re.search(r"\d|\w[!@#$%^&*+]", value) if link or is_flag else not _is_mixed(value)
    )
    if is_plain and not may_be_word and not _is_random(value):
        return None
    return value if _is_secret(value, bool(kind["password"])) else None


def _is_secret(value: str, is_password: bool) -> bool:
    """A password may be any word. A token or a key is also a term of art, so it must look made."""
    if not _SHORTEST <= len(value) <= _LONGEST or _STAND_IN.search(value):
        return False
    if is_password:
        return value.lower().strip(":") not in _COMMON_WORDS
    return " " not in value and ((len(value) >= 8 and _is_mixed(value)) or _is_random(value))


def _is_mixed(word: str) -> bool:
    """Whether it has both letters and digits, and is no amount such as 19.6k."""
    return any(map(str.isdigit, word)) and sum(map(str.isalpha, word)) > 1


def _is_random(word: str) -> bool:
    """Whether it has a long run of letters and digits that is unlike any word or name in code."""
    return any(
        re.search(r"\d[A-Za-z]|[A-Za-z]\d\d", run)
        or len(re.findall("[a-z][A-Z]", run)) > max(len(run) / 5, 3)
        for run in re.findall(r"[A-Za-z0-9]{10,}", word)
    )


@cache
def _shapes() -> re.Pattern[str]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class as plugins

    # A public address is no secret, and its pattern is the only one in verbose form.
    known: dict[str, type] = plugins()
    patterns = [
        pattern.pattern
        for plugin in known.values()
        for pattern in getattr(plugin, "denylist", ())
        if not pattern.flags & re.VERBOSE
    ]
    return re.compile("|".join(f"(?:{pattern})" for pattern in (*patterns, *_MORE_SHAPES)))
