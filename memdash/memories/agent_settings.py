"""What a user of Claude Code or Codex can change: each setting, as a policy for the replay.

A policy sends what the log's agent sent, compactions included, but for its one setting.
"""

from collections.abc import Iterator
from functools import partial

from memdash.core import Message, Size, Snippet, Turn
from memdash.dialogue import Dialogue
from memdash.memories.options import MemoryKind, MemoryOptions
from memdash.memories.setting import LoggedRun, Setting
from memdash.tally import Tally

SUMMARY = "[A summary of the conversation so far, which the model would write]"
_CUT = "\n[… truncated …]\n"

CLAUDE_CODE, CODEX = "claude-code", "codex"
AGENT_NAMES = {CLAUDE_CODE: "Claude Code", CODEX: "Codex"}
CONFIG_FILES = {CLAUDE_CODE: '"env" in ~/.claude/settings.json', CODEX: "~/.codex/config.toml"}
# Claude Code compacts this far below its window: at 167,000 tokens of 200,000.
_CLAUDE_HEADROOM = 33_000


class AsConfigured:
    """The logged requests, with the setting at the value `options.budget`."""

    def __init__(self, setting: Setting, options: MemoryOptions) -> None:
        self.dialogue = options.dialogue or Dialogue(options.count_tokens)
        self.summaries: list[int] = []  # the turns after which it compacts, beyond the log's own
        self._setting, self._value = setting, options.budget
        self._run = options.logged or LoggedRun()
        self._limit = setting.compacts_at(options.budget)
        self._messages: list[Message] = []
        self._tally = Tally()
        self._logged_start = 0  # the first turn that the logged agent still had word for word

    def observe(self, turn: Turn) -> None:
        message = self.dialogue.add(turn)
        if (most := self._setting.longest_result(self._value, message.turn)) < len(turn.text):
            half = int(most) // 2
            ends = turn.text[:half], turn.text[-half:]
            message = self.dialogue.replaced(turn.number, _CUT.join(ends))
        self._messages.append(message)
        self._tally.add(message.size)
        run, start = self._run, self.dialogue.block(turn.number)[0]
        if cut := run.cuts.get(turn.number):
            self._logged_start = start
            if cut.forced_at <= self._limit:  # else this setting would have come first
                self._restart(start)
                self._summarise((cut.prompt - run.prefix) / run.scale - self._tally.tokens)
                return
            del self.summaries[-1:]  # it stands for the logged one, which is not billed again
        prompt = run.prefix + run.scale * self._tally.tokens
        has_more = self._messages[:2][-1].turn.number < start
        if prompt > self._limit and has_more and self.dialogue.awaits_reply:
            self.summaries.append(turn.number)
            self._restart(start)
            self._summarise(run.summary.kept / run.scale)

    def summarises(self, number: int) -> bool:
        """Whether a summary is taken to hold what a step needs from this turn.

        That is so for the task, and for a turn that the logged agent itself had only in a summary.
        """
        return number < self._logged_start or number in self.dialogue.task

    def request(self, question: Message | None) -> list[Message]:
        return self._messages if question is None else [*self._messages, question]

    def recall(self, question: str) -> Iterator[Snippet]:
        return reversed(self._messages)

    def contents(self) -> list[Snippet]:
        return list(self._messages)

    def _restart(self, start: int) -> None:
        self._messages = [each for each in self._messages if each.turn.number >= start]
        self._tally = Tally()
        for message in self._messages:
            self._tally.add(message.size)

    def _summarise(self, tokens: float) -> None:
        """Puts a stand-in of this size at the start. Each is unlike the last, for the cache."""
        text = f"{SUMMARY} Up to turn {self._messages[0].turn.number - 1}."
        turn, tokens = Turn(0, "user", text, role="user"), max(round(tokens), 0)
        size = Size(0, 4 * tokens) if self._messages[0].size.characters else Size(tokens, 0)
        self._messages.insert(0, Message(turn.line, (), turn=turn, size=size, edited=True))
        self._tally.add(size)


def _kind(name: str, label: str, look: tuple[str, str], setting: Setting) -> MemoryKind:
    return MemoryKind(
        name,
        label,
        f"{AGENT_NAMES[setting.agent]} as logged, with one line of its configuration changed.",
        partial(AsConfigured, setting),
        look=look,
        complexity=1,
        takes_budget=setting.values != (None,),
        always_policy=True,
        sized_by_budget=True,
        setting=setting,
    )


_COMPACTING, _CAPPING = ("#C08552", "diamond"), ("#44AA99", "triangle-down")
SETTINGS = (
    _kind(
        "claude-compact",
        "Compaction window",
        _COMPACTING,
        Setting(
            CLAUDE_CODE,
            '"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "{}"',
            (100_000, 125_000, 150_000, 175_000, 200_000, 300_000, 500_000),
            headroom=_CLAUDE_HEADROOM,
        ),
    ),
    _kind(
        "claude-bash-cap",
        "Cap on Bash output",
        _CAPPING,
        Setting(
            CLAUDE_CODE,
            '"BASH_MAX_OUTPUT_LENGTH": "{}"',
            (4_000, 8_000, 15_000),
            unit="characters",
            caps="Bash",
        ),
    ),
    _kind(
        "claude-mcp-cap",
        "Cap on MCP output",
        ("#117733", "triangle-up"),
        Setting(CLAUDE_CODE, '"MAX_MCP_OUTPUT_TOKENS": "{}"', (2_500, 5_000, 10_000), caps="mcp__"),
    ),
    _kind(
        "claude-cache-5m",
        "Five-minute cache",
        ("#AA4499", "hourglass"),
        Setting(CLAUDE_CODE, '"FORCE_PROMPT_CACHING_5M": "1"', long_lived=False),
    ),
    _kind(
        "claude-cache-1h",
        "One-hour cache",
        ("#4477AA", "bowtie"),
        Setting(CLAUDE_CODE, '"ENABLE_PROMPT_CACHING_1H": "1"', long_lived=True),
    ),
    _kind(
        "codex-compact",
        "Compaction limit",
        _COMPACTING,
        Setting(
            CODEX,
            "model_auto_compact_token_limit = {}",
            (64_000, 96_000, 128_000, 160_000, 200_000, 300_000),
            headroom=0,
        ),
    ),
    _kind(
        "codex-output-cap",
        "Cap on tool output",
        _CAPPING,
        Setting(CODEX, "tool_output_token_limit = {}", (1_000, 2_000, 4_000, 6_000), caps=""),
    ),
)
