"""`--llm agent`: the flags and the output of a check with the team's own model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from memdash.cli import engine, output
from memdash.cli.flags import Flags
from memdash.conversation.model import Scenario
from memdash.conversation.values import json_or_text, tool_definitions
from memdash.core import MemdashError
from memdash.llm.endpoint import Endpoint
from memdash.llm.messages import AGENT
from memdash.replay.spec import SetUp, Spec, split_list

if TYPE_CHECKING:
    from memdash.decision.confirm import Confirmation

_FILE: dict[str, Any] = {"metavar": "FILE", "exists": True, "dir_okay": False}
_ASK = (
    "put it in a file (an empty one if there is none), and pass --agent-system FILE",
    "put them in a file as a JSON list, and pass --agent-tools FILE",
)


@dataclass(frozen=True)
class AgentFlags:
    agent_steps: Annotated[
        int | None, Option(min=1, metavar="N", help="--llm agent: steps to replay. [default: 40]")
    ] = None
    agent_system: Annotated[
        Path | None, Option(**_FILE, help="--llm agent: the system prompt, if a log has none.")
    ] = None
    agent_tools: Annotated[
        Path | None, Option(**_FILE, help="--llm agent: the tools as JSON, if a log has none.")
    ] = None

    def split(
        self, model: engine.ModelFlags, scenarios: Sequence[Scenario]
    ) -> tuple["Check | None", engine.ModelFlags]:
        """The check, if it is asked for, and the flags that are left for the other roles."""
        if AGENT not in (roles := split_list(model.llm)):
            if self != AgentFlags():
                raise MemdashError("The --agent-… flags are for a check with a model: --llm agent.")
            return None, model
        from memdash.decision.confirm import DEFAULT_STEPS, equipped

        system = _text(self.agent_system) if self.agent_system else None
        logs = equipped(scenarios, system, self._tools(), _ASK)
        check = Check(logs, model.endpoint(), self.agent_steps or DEFAULT_STEPS, model.yes)
        others = [role for role in roles if role != AGENT]
        return check, replace(model, llm=others) if others else engine.ModelFlags()

    def _tools(self) -> tuple[str, ...]:
        if not self.agent_tools:
            return ()
        tools = json_or_text(_text(self.agent_tools))
        tools = tools.get("tools") if isinstance(tools, dict) else tools
        if not (tools and isinstance(tools, list)):
            raise MemdashError(
                f"{self.agent_tools} is no JSON list of tools. Save the list that your agent sends."
            )
        return tool_definitions(tools)


Agent = Annotated[AgentFlags, Flags.of(AgentFlags)]


@dataclass(frozen=True)
class Check:
    logs: Sequence[Scenario]
    endpoint: Endpoint
    steps: int
    yes: bool

    def run(self, set_ups: Sequence[SetUp], spec: Spec) -> list["Confirmation"]:
        """Asks for consent, and then the model."""
        from memdash.decision.confirm import confirm, estimate, sample_of
        from memdash.sweep.results import LOGGED

        cutting = [each for each in set_ups if each.memory not in ("history", LOGGED.memory)]
        if not cutting:
            output.note(
                "No memory is chosen that leaves anything out, so the model was not asked. "
                "To check one: memdash run FILE --memory NAME --budget N --llm agent"
            )
        with engine.working("Choosing steps") as report:
            samples = [sample_of(self.logs, each, spec, self.steps, report) for each in cutting]
        engine.consent(estimate(samples, self.endpoint), self.endpoint, self.yes)
        with engine.working("Asking the model") as report:
            return confirm(samples, self.endpoint, report)


def print_confirmations(confirmed: Sequence["Confirmation"]) -> None:
    from memdash.report.decision.confirmation import confirmation_finding, differing_rows

    for each in confirmed:
        output.print_text(f"\nWith your own model\n{confirmation_finding(each)}\n")
        output.print_rows(differing_rows(each), "Where only one of the two repeated the call")


def confirmations_document(confirmed: Sequence["Confirmation"]) -> dict[str, Any]:
    from memdash.report.decision.confirmation import confirmation_document

    return {"confirmations": [*map(confirmation_document, confirmed)]} if confirmed else {}


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig").strip()
    except UnicodeError:
        raise MemdashError(f"{path} is not UTF-8 text. Save it as that.") from None
