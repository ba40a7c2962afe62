"""The three APIs behind one face, each through its maker's client, which checks every reply against its own types."""

import json
from dataclasses import dataclass
from typing import ClassVar

import anthropic
import openai
from mocks import PATIENCE_SECONDS

PROVIDER_KEY = "provider-key-for-tests"


@dataclass
class Answer:
    text: str
    # Ids, names and arguments.
    calls: list[tuple[str, str, dict]]
    # What the client adds to the conversation.
    history: list[dict]
    raw: object


def user(content):
    return {"role": "user", "content": content}


class Api:
    def __init__(self, url, model="test-model", **options):
        self.model = model
        options = {"max_retries": 0, "timeout": PATIENCE_SECONDS, "api_key": PROVIDER_KEY, **options}
        options.setdefault("_strict_response_validation", True)
        self.client = self.package.Client(base_url=url + self.prefix, **options)

    def __repr__(self):
        return type(self).__name__

    def ask(self, messages, stream=False, **options):
        """A stream goes through the client's helper, and its pieces must add up to its whole."""
        request = self.request(messages, **options)
        if not stream:
            return self.answer(self.route.create(**request))
        with self.route.stream(**request) as events:
            seen = [getattr(event, "chunk", event) for event in events]
            answer = self.answer(self.final(events))
        # An item that a refusal breaks off is no part of the whole.
        cuts = [at for at, event in enumerate(seen) if hasattr(event, "item") and event.item.status == "incomplete"]
        streamed = "".join(map(self.text_of, seen[max(cuts, default=0) :]))
        assert streamed == answer.text, f"streamed {streamed!r}, but ended with {answer.text!r}"
        return answer

    def events(self, messages, **options):
        return self.route.create(**self.request(messages, **options), stream=True)

    def headers(self, messages, **options):
        return self.route.with_raw_response.create(**self.request(messages, **options)).headers

    def request(self, messages, **options):
        messages = [user(messages)] if isinstance(messages, str) else messages
        return {"model": self.model, self.list_name: messages, **self.defaults, **options}


class OpenAi(Api):
    package, prefix, defaults = openai, "/v1", {}

    @staticmethod
    def error(exception):
        return exception.body


class Chat(OpenAi):
    name, list_name = "chat", "messages"
    image: ClassVar = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo="}}

    @property
    def route(self):
        return self.client.chat.completions

    def final(self, events):
        return events.get_final_completion()

    def text_of(self, event):
        return "".join(choice.delta.content or "" for choice in getattr(event, "choices", []))

    def answer(self, raw):
        message = raw.choices[0].message
        calls = [(it.id, it.function.name, json.loads(it.function.arguments)) for it in message.tool_calls or []]
        return Answer(message.content or "", calls, [message.model_dump(exclude_none=True)], raw)

    def tool(self, name, description, schema):
        function = {"name": name, "description": description, "parameters": schema, "strict": True}
        return {"type": "function", "function": function}

    def result(self, call_id, text):
        return {"role": "tool", "tool_call_id": call_id, "content": text}

    def last_result(self, body):
        return body["messages"][-1]["content"]


class Responses(OpenAi):
    name, list_name = "responses", "input"
    image: ClassVar = {"type": "input_image", "image_url": "data:image/png;base64,iVBORw0KGgo=", "detail": "auto"}

    @property
    def route(self):
        return self.client.responses

    def final(self, events):
        return events.get_final_response()

    def text_of(self, event):
        return event.delta if event.type == "response.output_text.delta" else ""

    def answer(self, raw):
        calls = [(it.call_id, it.name, json.loads(it.arguments)) for it in raw.output if it.type == "function_call"]
        history = [item.model_dump(exclude_none=True, warnings=False) for item in raw.output]
        return Answer(raw.output_text, calls, history, raw)

    def tool(self, name, description, schema):
        return {"type": "function", "name": name, "description": description, "parameters": schema, "strict": True}

    def result(self, call_id, text):
        return {"type": "function_call_output", "call_id": call_id, "output": text}

    def last_result(self, body):
        return body["input"][-1]["output"]

    def count(self, text):
        return self.route.input_tokens.count(model=self.model, input=text).input_tokens


class Messages(Api):
    package, prefix, defaults = anthropic, "", {"max_tokens": 1024}
    name, list_name = "messages", "messages"
    image: ClassVar = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo="}}

    @property
    def route(self):
        return self.client.messages

    @staticmethod
    def error(exception):
        return exception.body["error"]

    def final(self, events):
        return events.get_final_message()

    def text_of(self, event):
        return getattr(event.delta, "text", "") if event.type == "content_block_delta" else ""

    def answer(self, raw):
        text = "".join(block.text for block in raw.content if block.type == "text")
        calls = [(block.id, block.name, block.input) for block in raw.content if block.type == "tool_use"]
        content = [block.model_dump(exclude_none=True) for block in raw.content]
        return Answer(text, calls, [{"role": "assistant", "content": content}], raw)

    def tool(self, name, description, schema):
        return {"name": name, "description": description, "input_schema": schema, "strict": True}

    def result(self, call_id, text):
        return user([{"type": "tool_result", "tool_use_id": call_id, "content": text}])

    def last_result(self, body):
        return body["messages"][-1]["content"][0]["content"]

    def count(self, text):
        return self.route.count_tokens(model=self.model, messages=[user(text)]).input_tokens


APIS = (Chat, Responses, Messages)
