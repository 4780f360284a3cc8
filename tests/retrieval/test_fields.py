import json
import random

import pytest

from memdash.core import Turn
from memdash.retrieval.ranker.fields import fields_of


def fields(text):
    return fields_of(Turn(1, "tool", text, role="tool"))


def value(chance, depth=0):
    kind = chance.randrange(5 if depth < 3 else 3)
    if kind < 3:
        return (f"v{chance.randrange(10**6)}", chance.randrange(10**6), "two words")[kind]
    items = [value(chance, depth + 1) for _ in range(chance.randrange(3))]
    return items if kind == 3 else dict(zip(chance.sample("abcd", 3), items, strict=False))


def scalars(item):
    if isinstance(item, dict | list):
        inner = item.values() if isinstance(item, dict) else item
        return [each for part in inner for each in scalars(part)]
    return [str(item)]


def test_each_field_keeps_its_values_and_knows_its_place():
    chance = random.Random(1)
    for _ in range(300):
        records = [{key: value(chance) for key in chance.sample("abcd", 3)} for _ in range(2)]
        text = json.dumps(records, indent=chance.choice([None, 2]))
        members = [member for record in records for member in record.items()]
        for field, (key, item) in zip(fields(text), members, strict=True):
            assert text[slice(*field.span)].startswith(f'"{key}": ')
            assert all(form.startswith(key) for form in field.forms)
            for scalar in scalars(item):
                assert scalar in field.forms[-1]
                assert scalar in text[slice(*field.span)]


@pytest.mark.parametrize("text", ["Error: no such order", "255.0", '["a", "b"]', "[" * 5_000, ""])
def test_anything_but_records_is_left_to_passages(text):
    assert fields(text) == []
