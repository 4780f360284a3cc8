"""scenario-2.json is what format 2 wrote. Never rewrite it."""

from pathlib import Path

from memdash.core import Call, Usage
from memdash.importers.load import load_path


def test_a_scenario_file_of_format_2():
    imported = load_path(Path(__file__).parent / "scenario-2.json")
    (scenario,) = imported.scenarios
    reply = scenario.turns[1]
    assert imported.receipt.warnings == ()
    assert (reply.text, reply.role, reply.model) == ("", "assistant", "claude-sonnet-4-6")
    assert reply.calls == (Call("refund", '{"order": "A-17"}'), Call("shell", "make check"))
    assert reply.usage == Usage(plain=3, read=1200, written=40, written_1h=500, output=25)
    assert scenario.tools == ('{"name": "refund", "description": "Pay an order back."}',)
    assert scenario.side_requests == (("claude-sonnet-4-6", Usage(plain=90, output=4)),)
    assert (scenario.labels[0].quote, scenario.queries[0].needs) == ("order A-17", ("A-17",))
    assert scenario.dropped_tests == (2,)
    assert scenario.struck == (("Ana", "OWNS", "café"),)
    assert scenario.many_valued == (("USES", True),)
