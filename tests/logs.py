"""Small agent logs, written turn by turn."""

import json
import random

from memdash.conversation.model import Scenario
from memdash.core import Call, Turn


def user(text):
    return {"speaker": "User", "text": text, "role": "user"}


def says(text):
    return {"speaker": "Agent", "text": text, "role": "assistant"}


def calls(name="act", **arguments):
    return says("") | {"calls": (Call(name, json.dumps(arguments, ensure_ascii=False)),)}


def result(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return {"speaker": "lookup", "text": text, "role": "tool"}


def log(*turns, name="log", **fields):
    return Scenario(name, tuple(Turn(n, **turn) for n, turn in enumerate(turns, 1)), **fields)


def order_desk(orders, seed=0, name="desk"):
    """Each order is looked up, then one seen before is refunded, and then one is named."""
    chooser, turns, seen = random.Random(seed), [], []
    for number in range(orders):
        seen.append(f"ORD-{7000 + 13 * number}")
        turns += [
            user(f"Something is wrong with my {chooser.choice(['kettle', 'lamp', 'rug'])}."),
            calls("find_order"),
            result({"order": seen[-1], "note": "packed by hand " * chooser.randrange(1, 30)}),
            says("I found it. Shall I refund it?"),
            user("Yes, please."),
            calls("refund", order_id=chooser.choice(seen)),
            result("done"),
            says(f"I have refunded {seen[-1]}."),
        ]
    return log(*turns, name=name)
