"""mini-swe-agent's trajectories. Without native tools, a reply's one fenced command is its call,
and the user message after it is the result."""

import re
from collections.abc import Iterator

from memdash.conversation.receipt import NOTICES
from memdash.importers.draft import Draft
from memdash.importers.formats.content import text_of
from memdash.importers.formats.interface import Format, Json, first_of, objects
from memdash.importers.formats.messages import LEFT_OUT
from memdash.importers.outcomes import outcome_of

_COMMAND = re.compile(r"```(?:bash|mswea_bash_command)\s*\n(.*?)\n```", re.DOTALL)


def _recognises(record: Json) -> bool:
    if record.get("role") == "user":
        return str(record.get("content")).startswith("<returncode>")
    return str(record.get("trajectory_format")).startswith("mini-swe-agent")


def _read(record: Json, draft: Draft) -> Iterator[Json]:
    draft.rename(record.get("instance_id") or draft.name.removesuffix(".traj"))
    info = record.get("info") or {}
    model = ((info.get("config") or {}).get("model") or {}).get("model_name")
    # To have submitted is not to have succeeded: only a grader can say that.
    gave_up = info.get("exit_status") not in (None, "", "Submitted")
    draft.about.update(succeeded=False if gave_up else outcome_of(info | record))
    commands: list[str] | None = None  # in the message before, if that was a reply with no call
    for message in objects(record["messages"]):
        extra, role = message.get("extra") or {}, message.get("role")
        response = extra["response"] if isinstance(extra.get("response"), dict) else message
        at = extra.get("timestamp") or first_of(response, "created", "created_at")
        about = {"at": at, "model": response.get("model") or model, "usage": response.get("usage")}
        message, ran, commands = message | {"extra": None, "at": at}, commands, None
        if message.get("object") == "response":
            yield about | {"role": "assistant", "content": [*_blocks(message["output"])]}
        elif role == "assistant":
            message |= about | {"provider_specific_fields": None}
            if not message.get("tool_calls"):
                commands = _COMMAND.findall(text := text_of(message.get("content"), draft.notes))
                if len(commands) == 1:
                    call = {"name": "bash", "arguments": {"command": commands[0].strip()}}
                    message |= {"content": _COMMAND.sub("", text), "tool_calls": [call]}
            yield message
        elif role == "user" and ran and len(ran) == 1:
            yield message | {"role": "tool", "name": "bash"}
        elif role == "exit" or _is_rebuke(message, extra, ran):
            yield about | {"role": role, LEFT_OUT: NOTICES}
        else:
            yield message


def _is_rebuke(message: Json, extra: Json, commands: list[str] | None) -> bool:
    """The harness answers a reply that has no command, or several, with its rules."""
    says_so = commands is not None and "EXACTLY ONE" in str(message.get("content")).upper()
    return says_so or extra.get("interrupt_type") == "FormatError"


def _blocks(items: list[Json]) -> Iterator[Json]:
    for item in items:
        yield from item["content"] if item["type"] == "message" else [item]


FORMAT = Format(
    "mini-swe-agent trajectory", _recognises, _read, writer="mini-swe-agent", lists=("messages",)
)
