"""What a provider sends for one turn of its model, in each API, whole and as a stream."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

SIGNATURE = (
    "EqQBCkYIBxgCKkD3mVx0+Zr7TqLw9bYc1uHn5sJdK2aPfE8oGiN4Xv/R6yBtW0lCzQhMe7UkA3jSgD9pIrF1nOw5xLb2EgwT8cVq4mYaH6=="
)
SEALED = "gAAAAABo7Kx2Qm9vTzR4bLp0WcYe8UfHs1NdJ6aGi3XqE5rVtB-7kMyZoC_wPl2hSnD4uAj9FgI0xOe6TbR8mKv1YcLq3WzHd5NsU7pEa=="


@dataclass
class Turn:
    # In the pieces in which it is streamed. A function among them is called there, so that a test can pause.
    text: list[str | Callable] = field(default_factory=list)
    # Names and arguments. A string is the input of a Responses custom tool.
    calls: list[tuple[str, dict | str]] = field(default_factory=list)
    thinking: str = ""

    @property
    def whole_text(self):
        return "".join(piece for piece in self.text if isinstance(piece, str))

    def deltas(self, event):
        return [event(piece) if isinstance(piece, str) else piece for piece in self.text]


def cut(text, size=3):
    return [text[start : start + size] for start in range(0, len(text), size)]


def chat_whole(turn, request, number):
    message = {"role": "assistant", "content": turn.whole_text or None, "refusal": None, "annotations": []}
    if turn.thinking:
        message["reasoning_content"] = turn.thinking
    for index, (name, arguments) in enumerate(turn.calls):
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"id": f"call_Xq7Lm2Rv9TzK4bWn8PcY{number}x{index}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    reason = "tool_calls" if turn.calls else "stop"
    return {
        "id": f"chatcmpl-B9MHDbslfkBeAs8l4bebGdFOJ6Pe{number}",
        "object": "chat.completion",
        "created": 1798900000,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": reason}],
        "usage": {"prompt_tokens": 19, "completion_tokens": 10, "total_tokens": 29},
        "service_tier": "default",
        "system_fingerprint": "fp_44709d6fcb",
    }


def chat_events(turn, request, number):
    whole = chat_whole(turn, request, number)
    [choice] = whole["choices"]
    head = {**whole, "object": "chat.completion.chunk", "usage": None, "obfuscation": "r4Kd9"}

    def chunk(delta, reason=None):
        return {**head, "choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": reason}]}

    yield chunk({"role": "assistant", "content": "" if turn.text else None, "refusal": None})
    yield from (chunk({"reasoning_content": piece}) for piece in cut(turn.thinking))
    yield from turn.deltas(lambda piece: chunk({"content": piece}))
    for index, call in enumerate(choice["message"].get("tool_calls", [])):
        yield chunk({"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]})
        for piece in cut(call["function"]["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, choice["finish_reason"])
    if request.get("stream_options", {}).get("include_usage"):
        yield {**head, "choices": [], "usage": whole["usage"]}
    yield "[DONE]"


def responses_whole(turn, request, number):
    serial = f"67ccd2bed1ec8190b14f964abc0542670bb6a6b452d3{number:04}"
    output = []
    if turn.thinking:
        summary = [{"type": "summary_text", "text": turn.thinking}]
        output.append({"id": f"rs_{serial}", "type": "reasoning", "summary": summary, "encrypted_content": SEALED})
    if turn.text:
        content = [{"type": "output_text", "text": turn.whole_text, "annotations": [], "logprobs": []}]
        message = {"type": "message", "status": "completed", "role": "assistant", "content": content}
        output.append({"id": f"msg_{serial}", **message, "phase": "commentary" if turn.calls else "final_answer"})
    for index, (name, arguments) in enumerate(turn.calls):
        call = {"id": f"fc_{serial}{index}", "call_id": f"call_Xq7Lm2Rv9TzK4bWn8PcY{number}x{index}"}
        if isinstance(arguments, str):
            call |= {"type": "custom_tool_call", "name": name, "input": arguments}
        elif name == "apply_patch":
            call |= {"type": "apply_patch_call", "operation": arguments}
        elif name == "shell":
            call |= {"type": "shell_call", "action": arguments}
        else:
            call |= {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
        output.append({**call, "status": "completed"})
    echoed = {
        "instructions": None,
        "metadata": {},
        "parallel_tool_calls": True,
        "previous_response_id": None,
        "prompt_cache_key": None,
        "reasoning": {"effort": None, "summary": None},
        "store": True,
        "text": {"format": {"type": "text"}},
        "tool_choice": "auto",
        "tools": [],
        "truncation": "disabled",
    }
    return {
        "id": f"resp_{serial}",
        "object": "response",
        "created_at": 1798900000,
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "model": request["model"],
        "output": output,
        "service_tier": "default",
        **{name: request.get(name, default) for name, default in echoed.items()},
        "usage": {
            "input_tokens": 19,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": 10,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": 29,
        },
    }


def responses_events(turn, request, number):
    whole = responses_whole(turn, request, number)
    begun = {**whole, "status": "in_progress", "output": [], "usage": None}
    events = [{"type": "created", "response": begun}, {"type": "in_progress", "response": begun}]
    for index, item in enumerate(whole["output"]):
        events += item_events(turn, index, item)
        events.append({"type": "output_item.done", "output_index": index, "item": item})
    events.append({"type": "completed", "response": whole})
    for position, event in enumerate(events):
        yield event if callable(event) else {**event, "type": f"response.{event['type']}", "sequence_number": position}


def item_events(turn, index, item):
    def added(**empty):
        return {"type": "output_item.added", "output_index": index, "item": {**item, **empty}}

    def event(kind, **members):
        return {"type": kind, "item_id": item["id"], "output_index": index, **members}

    if item["type"] == "message":
        [part] = item["content"]
        yield added(status="in_progress", content=[])
        yield event("content_part.added", content_index=0, part={**part, "text": ""})
        yield from turn.deltas(lambda piece: event("output_text.delta", content_index=0, delta=piece, logprobs=[]))
        yield event("output_text.done", content_index=0, text=part["text"], logprobs=[])
        yield event("content_part.done", content_index=0, part=part)
    elif item["type"] == "reasoning":
        [part] = item["summary"]
        yield added(summary=[])
        yield event("reasoning_summary_part.added", summary_index=0, part={**part, "text": ""})
        yield from (event("reasoning_summary_text.delta", summary_index=0, delta=it) for it in cut(part["text"]))
        yield event("reasoning_summary_text.done", summary_index=0, text=part["text"])
        yield event("reasoning_summary_part.done", summary_index=0, part=part)
    elif item["type"] == "apply_patch_call":
        yield added(status="in_progress", operation={**item["operation"], "diff": ""})
    elif item["type"] == "shell_call":
        yield added(status="in_progress", action={"commands": []})
        for position, command in enumerate(item["action"]["commands"]):
            at = {"output_index": index, "command_index": position}
            yield {"type": "shell_call_command.added", **at, "command": ""}
            yield from ({"type": "shell_call_command.delta", **at, "delta": piece} for piece in cut(command))
            yield {"type": "shell_call_command.done", **at, "command": command}
    else:
        member = "input" if "input" in item else "arguments"
        yield added(status="in_progress", **{member: ""})
        yield from (event(f"{item['type']}_{member}.delta", delta=piece) for piece in cut(item[member]))
        yield event(f"{item['type']}_{member}.done", **{member: item[member]})


def messages_whole(turn, request, number):
    content = []
    if turn.thinking:
        content.append({"type": "thinking", "thinking": turn.thinking, "signature": SIGNATURE})
    if turn.text:
        content.append({"type": "text", "text": turn.whole_text})
    for index, (name, arguments) in enumerate(turn.calls):
        call = {"id": f"toolu_01A09q90qw90lq917835l{number}x{index}", "name": name, "input": arguments}
        content.append({"type": "tool_use", **call, "caller": {"type": "direct"}})
    return {
        "id": f"msg_01XFDUDYJgAACzvnptvVoYE{number}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": content,
        "stop_reason": "tool_use" if turn.calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 19, "cache_read_input_tokens": 7, "output_tokens": 10, "service_tier": "standard"},
    }


def messages_events(turn, request, number):
    whole = messages_whole(turn, request, number)
    yield {"type": "message_start", "message": {**whole, "content": [], "stop_reason": None}}
    yield {"type": "ping"}
    for index, block in enumerate(whole["content"]):
        yield from block_events(turn, index, block)
        yield {"type": "content_block_stop", "index": index}
    end = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": end, "usage": {"output_tokens": 10}}
    yield {"type": "message_stop"}


def block_events(turn, index, block):
    def start(**empty):
        return {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}

    def delta(kind, **members):
        return {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", **members}}

    if block["type"] == "text":
        yield start(text="")
        yield from turn.deltas(lambda piece: delta("text", text=piece))
    elif block["type"] == "thinking":
        yield start(thinking="", signature="")
        yield from (delta("thinking", thinking=piece) for piece in cut(block["thinking"]))
        yield delta("signature", signature=block["signature"])
    else:
        yield start(input={})
        yield from (delta("input_json", partial_json=piece) for piece in ["", *cut(json.dumps(block["input"]))])


FORMATS = {
    "/v1/chat/completions": (chat_whole, chat_events),
    "/v1/responses": (responses_whole, responses_events),
    "/v1/messages": (messages_whole, messages_events),
}
