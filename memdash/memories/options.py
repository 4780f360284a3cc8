"""What a memory's factory is given, and how a memory describes itself."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from memdash.core import Embedder, Extractor, Memory, Reflector, Summariser, TokenCounter
from memdash.dialogue import Dialogue
from memdash.memories.setting import LoggedRun, Setting
from memdash.text import estimate_tokens

DEFAULT_BUDGET = 256


@dataclass(frozen=True)
class MemoryOptions:
    """Every memory gets the same options and uses those that it can.

    A factory is given them if its first parameter has no default:

    >>> import memdash
    >>> class Silent:
    ...     def __init__(self, options):
    ...         print(options.budget, options.count_tokens("Two words"))
    ...     observe = recall = contents = lambda *given: ()
    >>> memory = memdash.AgentMemory(Silent, budget=500)
    500 2
    """

    budget: int = DEFAULT_BUDGET
    count_tokens: TokenCounter = estimate_tokens
    system: str | None = None
    aliases: tuple[tuple[str, str], ...] = ()  # (as it is said, the name that it means)
    embedder: Embedder | None = None
    extractor: Extractor | None = None  # None for these three means the built-in rules
    summariser: Summariser | None = None
    reflector: Reflector | None = None
    graph_cap: int | None = None  # the most turns that the graph keeps
    many_valued: tuple[tuple[str, bool], ...] = ()  # corrections, by predicate
    struck: tuple[tuple[str, str, str], ...] = ()  # false facts: subject, predicate, object
    dialogue: Dialogue | None = None  # in an agent's loop: the messages so far, paired
    cache_seconds: float = 300  # how long the provider's cache lasts between two requests
    logged: LoggedRun | None = None  # for a `Setting`: what the log recorded


@dataclass(frozen=True)
class MemoryKind:
    """All that the rest of memdash knows about a memory."""

    name: str
    label: str
    description: str
    factory: Callable[[MemoryOptions], Memory]
    _: KW_ONLY
    look: tuple[str, str] | None = None  # its colour, and its Plotly marker
    advice: str = "Use {label} at {budget} tokens"  # how a recommendation of it begins
    complexity: int = 9  # how much a team has to build and run; the lower wins a tie
    retrieves: bool = False  # what it sends depends on the question
    recalls_with: str | None = None  # for window+NAME: NAME
    uncut: bool = False  # the reference row: no budget applies
    takes_budget: bool = True  # if not, a sweep tries it once
    framed: bool = False  # in an agent's loop, the task and the thread are sent for it
    is_policy: bool = False  # in an agent's loop it builds the request itself: see `core.Policy`
    always_policy: bool = False  # it does so in a plain chat too
    setting: Setting | None = None  # it is no memory, but a line of a coding agent's configuration
    ceiling: bool = False  # handed the labelled triples, so never ranked
    sized_by_budget: bool = False  # what it stores depends on the budget
    needs_embeddings: bool = False
    model_roles: tuple[str, ...] = ()  # which of extractor, summariser, reflector it can use
    rule_based: bool = False  # teams run it with a model, so it is labelled and billed for one
