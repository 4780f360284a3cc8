"""tau-bench's results: a list of runs, each with its messages in OpenAI's form."""

from memdash.conversation.model import Scenario
from memdash.conversation.receipt import Notes
from memdash.importers.formats import openai
from memdash.importers.formats.interface import Format, Json


def _read(record: Json, name: str, notes: Notes) -> Scenario:
    # "info" holds the task's right actions, which the agent never saw.
    title = f"task {record['task_id']} trial {record.get('trial', 0)}"
    return openai.read({"title": title, "messages": record["traj"]}, name, notes)


FORMAT = Format("tau-bench results", lambda record: {"traj", "task_id"} <= record.keys(), _read)
