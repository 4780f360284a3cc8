"""tau-bench's results: a list of runs, each with its messages in OpenAI's form."""

from memdash.scenario.formats import openai
from memdash.scenario.formats.interface import Format, Json
from memdash.scenario.model import Scenario
from memdash.scenario.receipt import Notes


def _read(record: Json, name: str, notes: Notes) -> Scenario:
    # "info" holds the task's right actions, which the agent never saw.
    title = f"task {record['task_id']} trial {record.get('trial', 0)}"
    return openai.read({"title": title, "messages": record["traj"]}, name, notes)


FORMAT = Format("tau-bench results", lambda record: {"traj", "task_id"} <= record.keys(), _read)
