"""The JSON exports of chat programs. The files in chats/ are invented."""

import json
from pathlib import Path

from memdash.core import Call
from memdash.importers.load import load_bytes, load_files, load_path

CHATS = Path(__file__).parent / "chats"


def sample(name):
    return json.loads((CHATS / name).read_bytes())


def load(value):
    return load_bytes(json.dumps(value).encode(), "export.json")


def timed(imported):
    return [(str(turn.at), turn.role, turn.line) for turn in imported.scenarios[0].turns]


def test_telegram_is_in_utc_without_service_rows():
    assert timed(load_path(CHATS / "telegram_chat.json")) == [
        ("2026-04-03 08:00:00", "user", "Ines: The stall opens at half past nine."),
        ("2026-04-03 08:03:00", "user", "Karl: I have the float."),
    ]


def test_a_whole_telegram_account_has_a_conversation_for_each_chat():
    chat = sample("telegram_chat.json")
    reply = {"type": "message", "from": None, "from_id": "user7", "text": "Shut at 5."}
    bot = {
        "name": "Bot",
        "type": "bot_chat",
        "id": 7,
        "messages": [reply | {"forwarded_from": "Bo"}],
    }
    first, second = load({"chats": {"list": [{"messages": []}, chat, bot]}}).scenarios
    assert (first.name, second.turns[0].role) == ("Bake sale", "assistant")
    assert second.turns[0].line == "user7: [forwarded from Bo: Shut at 5.]"


def test_discord_keeps_what_bots_say_in_embeds():
    assert timed(load_path(CHATS / "discord_channel.json")) == [
        ("2026-02-10 17:01:00", "user", "ines.v: The lathe is booked on Tuesday."),
        ("2026-02-10 17:02:00", "user", "karl_o: Then I will come on Wednesday."),
        ("2026-02-10 17:03:00", "assistant", "Rota: Booking\nSlot 14 is confirmed."),
    ]


def test_the_parts_of_a_discord_channel_are_one_conversation():
    whole = sample("discord_channel.json")
    parts = (whole["messages"][2:], whole["messages"][:3])
    files = [(f"{len(p)}.json", json.dumps(whole | {"messages": p}).encode()) for p in parts]
    assert load_files(files).scenarios == load(whole).scenarios


def test_discords_api_lists_the_newest_first():
    author = {"id": "1", "username": "ana"}
    messages = [
        {"channel_id": "2", "type": 0, "author": author, "mentions": [author]}
        | {"timestamp": f"2026-02-1{day}T10:00:00+00:00", "content": text}
        for day, text in ((2, "Ask <@1>"), (1, "First"))
    ]
    assert [line for *_, line in timed(load(messages))] == ["ana: First", "ana: Ask @ana"]


def test_chatgpts_markup_becomes_the_words_that_it_shows():
    reply = load_path(CHATS / "chatgpt_markers.json").scenarios[0].turns[1]
    assert reply.text == "Stay at Larch Inn for two nights. Breakfast is at eight."


def test_chatgpt_keeps_calls_hidden_results_and_the_model():
    def message(role, text, recipient="all", name=None, **metadata):
        author, content = {"role": role, "name": name}, {"content_type": "text", "parts": [text]}
        return {"author": author, "content": content, "recipient": recipient, "metadata": metadata}

    messages = [
        message("user", "Sum?"),
        message("assistant", "Let me see."),
        message("assistant", "1 + 1", "python", model_slug="gpt-4o"),
        message("tool", "2", name="python", is_visually_hidden_from_conversation=True),
        message("assistant", "Two.", model_slug="gpt-4o"),
    ]
    mapping = {str(n): {"parent": n and str(n - 1), "message": m} for n, m in enumerate(messages)}
    _, asks, result, answers = load({"mapping": mapping}).scenarios[0].turns
    assert (asks.text, asks.calls) == ("Let me see.", (Call("python", "1 + 1"),))
    assert (result.line, asks.model, answers.model) == ("python: 2", "gpt-4o", "gpt-4o")


def test_a_claude_message_is_a_turn_for_each_request():
    blocks = [
        {"type": "text", "text": "Let me see."},
        {"type": "tool_use", "name": "search", "input": {"q": "a"}},
        {"type": "tool_result", "name": "search", "content": [{"type": "text", "text": "b"}]},
        {"type": "text", "text": "It is b."},
    ]
    messages = [
        {"sender": "human", "content": [{"type": "voice_note", "text": "What is a?"}]},
        {"sender": "assistant", "content": blocks},
    ]
    turns = load({"chat_messages": messages, "model": "claude-x"}).scenarios[0].turns
    assert [(turn.text, len(turn.calls), turn.model) for turn in turns] == [
        ("What is a?", 0, None),
        ("Let me see.", 1, "claude-x"),
        ("b", 0, None),
        ("It is b.", 0, "claude-x"),
    ]


def test_slack_keeps_a_forwarded_message_and_counts_a_preview():
    imported = load_path(CHATS / "slack_forward.zip")
    assert [line for *_, line in timed(imported)] == [
        "Ines: See this from facilities.\n"
        "[forwarded from Bram: The loading bay is closed until 19 March.]",
        "Karl: Map: https://example.invalid/map",
    ]
    assert dict(imported.receipt.left_out)["link previews"] == 1
