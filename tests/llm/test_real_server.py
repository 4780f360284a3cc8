"""All five roles against llama.cpp. A 135M model proves the protocol, not the answers."""

import os
import socket
import subprocess
import time
from dataclasses import replace
from urllib.request import ProxyHandler, build_opener

import pytest

from memdash.core import ItemError, MemdashError, Turn
from memdash.decision import confirm
from memdash.library.sources import load_sources
from memdash.llm.cache import ReplyCache
from memdash.llm.endpoint import Endpoint
from memdash.llm.meter import Meter
from memdash.llm.model import LiveModel
from memdash.llm.roles import ModelExtractor, ModelReflector, ModelSummariser
from memdash.replay.spec import SetUp, Spec
from memdash.sweep.compare import estimate_calls, run_benchmark

TURN = Turn(1, "Ana", "Billing is owned by Team Sedge.")


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    pytest.importorskip("openai", reason='needs the "llm" extra')
    program, weights = (
        os.environ.get(f"MEMDASH_TEST_LLAMA_{name}") for name in ("SERVER", "MODEL")
    )
    if not (program and weights):
        pytest.skip("needs llama.cpp's server and a model: see .ci/llama.sh")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("llama") / "log"
    flags = f"--host 127.0.0.1 --port {port} -c 4096 -t 1 -np 1 --offline --api-key local".split()
    with log.open("w") as output:
        server = subprocess.Popen([program, "-m", weights, *flags], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not _is_ready(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield Endpoint(f"http://127.0.0.1:{port}/v1", "smollm2", "local", 1, 180, 1024)
    finally:
        server.kill()
        server.wait()


def _is_ready(port):
    try:
        build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health", timeout=5).close()
    except OSError:
        return False
    return True


def test_reader(llama, scenario):
    spec = Spec(("history",), model_roles=("reader",))
    run = run_benchmark([scenario], spec, endpoint=llama)
    assert [outcome.error for outcome in run.outcomes] == [None] * 3
    assert all(outcome.f1 is not None for outcome in run.outcomes)
    assert run.ingests[0].read_input_tokens > 300 and run.ingests[0].read_output_tokens > 0
    assert estimate_calls([scenario], spec, llama).calls == 0


@pytest.mark.parametrize(
    "job",
    [
        lambda *parts: ModelExtractor(*parts).extract(TURN),
        lambda *parts: ModelSummariser(*parts).summarise([TURN.line, "Bo: Thanks."], 20),
        lambda *parts: ModelReflector(*parts).reflect([TURN], []),
    ],
    ids=["extractor", "summariser", "reflector"],
)
def test_writer(llama, job):
    model, meter = LiveModel(llama), Meter()
    job(model, meter)  # raises unless the reply is whole and fits the role's schema
    (request,) = model.sent
    assert model.cache.get(request).output_tokens == meter.output_tokens > 0
    assert 0.5 < meter.input_tokens / request.input_tokens < 2


def test_agent(llama):
    log = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Check CR-1."}]
    for number in (1, 2, 3):
        call = {"id": f"c{number}", "function": {"name": "look_up", "arguments": {"id": number}}}
        result = {"tool_call_id": f"c{number}", "content": f"Crate {number} is sealed. " * 3}
        log += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", **result}]
    tools = [{"name": "look_up", "input_schema": {"type": "object", "properties": {"id": {}}}}]
    logs = load_sources([{"messages": log, "tools": tools}], None)
    samples = [confirm.sample_of(logs, SetUp("window", 8), Spec())]
    (found,) = confirm.confirm(samples, llama)
    (step,), cache = samples[0].steps, ReplyCache(llama.url, llama.model)
    assert len(found.answered) == 1 and confirm.estimate(samples, llama).calls == 0
    whole, cut = (cache.get(request).input_tokens for request in step.requests)
    assert whole > cut + 5  # by the server's own count


def test_a_real_cut_off_and_a_real_refusal_of_the_key(llama):
    with pytest.raises(ItemError, match="cut off"):
        ModelExtractor(LiveModel(replace(llama, max_tokens=2)), Meter()).extract(TURN)
    with pytest.raises(MemdashError, match="401"):
        ModelExtractor(LiveModel(replace(llama, key="wrong")), Meter()).extract(TURN)
