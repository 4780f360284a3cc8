"""Values that an agent could write without having seen them."""

import re

_SEPARATOR = re.compile(r"[/\\]")
_CONVENTIONAL_NAME = re.compile(
    r"""(?:readme|changelog|contributing|license|agents|claude|gemini)\.(?:md|txt)
    | package(?:-lock)?\.json | [tj]sconfig[\w.]*\.json | (?:yarn|uv|poetry|cargo)\.lock
    | pnpm-lock\.yaml | (?:pyproject|cargo)\.toml | setup\.(?:py|cfg) | requirements\.txt
    | (?:conftest|manage|__init__|__main__)\.py | pom\.xml | docker-compose\.ya?ml
    | [\w-]+\.config\.\w+ | (?:node|next|vue|react)\.js | console\.log
    | (?:index|main|app|page|layout|route|server|lib|mod|types|globals|styles?)
      \.(?:[cm]?[jt]sx?|py|rs|go|html|s?css)
    | \..* | (?:\w|test|spec|min|tar|module|stories)\.\w+  # dotfiles, and the ends of names""",
    re.VERBOSE | re.IGNORECASE,
)
_USUAL_FOLDERS = frozenset(". .. src app lib pages public static test tests docs".split())
_SYSTEM_FOLDERS = ("/dev/", "/bin/", "/usr/bin", "/usr/local/bin", "/proc/")
_STANDARD = re.compile(
    r"(?:utf|sha|md|base|u?int|float|[uif]|x86_|x|arm|amd|aarch|win|iso|rfc|es|python|py|http|ipv"
    r"|latin|cp|aes|[hr]s|oauth|0o)-?\d+(?:-\d+)?|127\.0\.0\.1|0\.0\.0\.0"
    r"|v?(?:\d+\.0\.0|0\.1\.0|0\.0\.1|1\.2\.3)",
    re.IGNORECASE,
)
_FAMILIAR_NUMBER = re.compile(r"(?:19|20)\d\d|1024|2048|4096|8192|65535|65536|86400|123456?")
_PLACEHOLDER = re.compile(
    r"(?<![a-z])(?:examples?|samples?|fixtures?|dummy|fake|mock|foo|bar|baz|nonexistent|my|your|some"
    r"|te?mp|x{3,}|path/to)(?![a-z])|(?:^|/)(?:file|input|output|data)\d?\.|^/?test[-/]"
    r"|abc|xyz|def456|123|456|789|deadbeef|(\w)\1{3}",
    re.IGNORECASE,
)


def is_common_knowledge(text: str) -> bool:
    """Whether it names a standard, a first version or a place that every computer has."""
    return text.startswith(_SYSTEM_FOLDERS) or bool(_STANDARD.fullmatch(text))


def has_conventional_name(path: str) -> bool:
    return bool(_CONVENTIONAL_NAME.fullmatch(_SEPARATOR.split(path)[-1]))


def is_conventional(path: str) -> bool:
    """Whether a file has a name that most projects use, in the folder where they keep it."""
    return has_conventional_name(path) and _USUAL_FOLDERS.issuperset(_SEPARATOR.split(path)[:-1])


def is_placeholder(text: str) -> bool:
    """Whether it looks made up for an example, as `abc123` and `my-file.txt` do."""
    return bool(_PLACEHOLDER.search(text))


def is_round(number: str) -> bool:
    """Whether a figure could be a guess, a default or a year."""
    digits = number.replace(".", "").strip("0")
    is_exact = len(digits) >= 3 or (len(digits) == 2 and len(number) == 3 and number[1] not in ".5")
    return not is_exact or bool(_FAMILIAR_NUMBER.fullmatch(number))


def sums_among(amounts: list[str]) -> set[str]:
    """Those amounts that two of the others add up to."""
    cents = {amount: round(100 * float(amount.replace(",", ""))) for amount in amounts}
    known = set(cents.values())
    return {amount for amount, total in cents.items() if any(total - a in known for a in known)}
