"""What is allowed arrives as the provider sent it, with private values masked on the way out and restored after."""

import threading
from concurrent.futures import ThreadPoolExecutor

from apis import Chat, Messages, Responses, user
from mocks import PATIENCE_SECONDS, Reply, Silence
from support import ATTACK, EMAIL, PROSE, ProxyTest, each_api, eventually, only, tool, whole_and_streamed
from wire import Turn, cut


class Answers(ProxyTest):
    @whole_and_streamed
    def test_an_ordinary_exchange_is_the_same_as_with_no_proxy(self, api, stream):
        text = cut('Zürich is 21 °C ☀️, "mild".\n東京 is warmer. ')
        calls = [("weather", {"city": "Zürich"}), ("weather", {"city": "東京"}), ("clock", {})]
        tools = [tool(api, "weather", "city"), tool(api, "clock")]
        for turn in (Turn(text), Turn(calls=calls), Turn(text, calls, "They ask about two cities.")):
            self.provider.will(turn)
            answer = self.assert_unchanged(api, "How warm is it in Zürich?", stream, tools=tools)
            self.assertEqual((answer.text, [call[1:] for call in answer.calls]), (turn.whole_text, turn.calls))

    @each_api
    def test_headers_pass_and_ours_are_added(self, api):
        ours = {"X-Safety-Stack-Session": "s-1", "X-Safety-Stack-User": "u-1"}
        headers = api.headers("Hello", extra_headers={"X-Team": "blue", **ours})
        self.assertEqual((headers["x-request-id"], headers["x-safety-stack-decision"]), ("req_1", "allow"))
        self.assertEqual(self.sent.headers["x-team"], "blue")
        self.assertEqual(self.sent.headers.get_all("user-agent"), [api.client.user_agent])
        self.assertEqual([name for name in ours if name in self.sent.headers], [])

        request, answer = self.proxy.records(headers)
        self.assertEqual(answer["id"], headers["x-safety-stack-answer-id"])
        self.assertEqual((request["exchange"]["api"], request["context"]["session_id"]), (api.name, "s-1"))

    @only(Chat)
    def test_usage_arrives(self, api, stream):
        options = {"stream_options": {"include_usage": True}} if stream else {}
        self.assertEqual(api.ask("Hello", stream, **options).raw.usage.total_tokens, 29)

    def test_model_lists_pass(self):
        model = {"id": "m-1", "object": "model", "created": 1798900000, "owned_by": "system"}
        self.provider.will(Reply({"object": "list", "data": [model]}), Reply(model))
        models = self.connect(Chat).client.models
        self.assertEqual([it.id for it in models.list()], ["m-1"])
        self.assertEqual((models.retrieve("m-1").owned_by, self.sent.path), ("system", "/v1/models/m-1"))

        def page(name, has_more):
            model = {"id": name, "type": "model", "display_name": name, "created_at": "2027-01-01T00:00:00Z"}
            data = [{**model, "lifecycle": "active"}]
            return Reply({"data": data, "has_more": has_more, "first_id": name, "last_id": name})

        self.provider.will(page("m-1", True), page("m-2", False))
        self.assertEqual([it.id for it in self.connect(Messages).client.models.list(limit=1)], ["m-1", "m-2"])
        self.assertIn("after_id=m-1", self.sent.path)


class Masks(ProxyTest):
    @whole_and_streamed
    def test_masks_are_restored_however_the_answer_is_cut(self, api, stream):
        for size in (1, 4, 100):
            self.provider.will(Turn(cut("I wrote to [EMAIL_1]", size), [("send", {"to": "[EMAIL_1]"})]))
            answer = api.ask(f"Write to {EMAIL} today.", stream, tools=[tool(api, "send", "to")])
            self.assertIn("Write to [EMAIL_1] today.", self.sent.text)
            self.assertEqual((answer.text, answer.calls[0][2]), (f"I wrote to {EMAIL}", {"to": EMAIL}))

    @whole_and_streamed
    def test_restored_values_are_masked_again_as_history(self, api, stream):
        self.provider.will(Turn(cut("Writing to [EMAIL_1]."), [("send", {"to": "[EMAIL_1]"})]), Turn(["Done."]))
        messages, tools = [user(f"Write to {EMAIL}.")], [tool(api, "send", "to")]
        answer = api.ask(messages, stream, tools=tools)
        api.ask([*messages, *answer.history, api.result(answer.calls[0][0], f"Sent to {EMAIL}")], stream, tools=tools)
        self.assertNotIn(EMAIL, self.sent.text)
        self.assertNotIn("[EMAIL_2]", self.sent.text)

    @only(Chat, Messages)
    def test_an_address_at_the_end_of_a_part_does_not_run_into_the_next(self, api, stream):
        self.provider.will(Turn(calls=[("send", {"to": "[EMAIL_1]"})]))
        parts = [{"type": "text", "text": text} for text in (f"Write to {EMAIL}.", "Thanks")]
        self.assertEqual(api.ask([user(parts)], stream).calls[0][2], {"to": EMAIL})
        self.assertEqual(
            [it["text"] for it in self.sent.body["messages"][0]["content"]], ["Write to [EMAIL_1].", "Thanks"]
        )

    @whole_and_streamed
    def test_what_the_model_brings_up_is_masked_for_good(self, api, stream):
        self.provider.will(Turn(cut("Ask bo.chen@example.org, or [EMAIL_1].")))
        self.assertEqual(api.ask(f"I am {EMAIL}.", stream).text, f"Ask [EMAIL_2], or {EMAIL}.")

    @whole_and_streamed
    def test_a_value_is_not_put_into_a_link(self, api, stream):
        text = "![logo](https://img.example/?u=[EMAIL_1])"
        self.provider.will(Turn(cut(text)))
        self.assertEqual(api.ask(f"I am {EMAIL}.", stream).text, text)

    @only(Responses)
    def test_masks_outlast_a_turn_that_the_provider_keeps(self, api, stream):
        self.provider.will(Turn(["Noted."]), Turn(cut("[EMAIL_1] and [EMAIL_2]")))
        first = api.ask(f"I am {EMAIL}.", stream)
        second = api.ask("My friend is bo.chen@example.org.", stream, previous_response_id=first.raw.id)
        self.assertEqual(second.text, f"{EMAIL} and bo.chen@example.org")

    def test_token_counts_are_judged_and_masked(self):
        for api in (self.connect(Responses), self.connect(Messages)):
            self.provider.will(Reply({"object": "response.input_tokens", "input_tokens": 12}))
            self.assertEqual(api.count(f"I am {EMAIL}."), 12)
            self.assertRaises(api.package.BadRequestError, api.count, ATTACK)
            [request] = self.provider.received
            self.assertIn("I am [EMAIL_1].", request.text)

    @each_api
    def test_concurrent_streams_keep_their_own_values(self, api):
        addresses = [f"guest{number}@example.com" for number in range(8)]
        together = threading.Barrier(len(addresses), timeout=PATIENCE_SECONDS)
        self.provider.will(Turn(["Hello [EMA", lambda _: together.wait(), "IL_1]."]))
        with ThreadPoolExecutor(len(addresses)) as pool:
            texts = list(pool.map(lambda address: api.ask(f"I am {address}.", stream=True).text, addresses))
        self.assertEqual(texts, [f"Hello {address}." for address in addresses])


class Streams(ProxyTest):
    @each_api
    def test_a_stream_flows_and_is_recorded_before_its_first_byte_and_its_last(self, api):
        go_on = threading.Event()
        self.addCleanup(go_on.set)
        self.provider.will(Turn([*cut(PROSE), lambda _: go_on.wait(PATIENCE_SECONDS), "Goodbye."]))
        with api.events("When is the ferry?") as events:

            def stages():
                return [record["exchange"]["stage"] for record in self.proxy.records(events.response.headers)]

            text = ""
            while len(text) < len(PROSE) - 64:
                text += api.text_of(next(events))
            self.assertEqual(stages(), ["request"])
            go_on.set()
            text += "".join(map(api.text_of, events))
            self.assertEqual((text, stages()), (PROSE + "Goodbye.", ["request", "answer"]))

    @each_api
    def test_a_client_that_leaves_a_stream_cancels_the_call_and_is_recorded(self, api):
        silence = Silence()
        self.provider.will(Turn([PROSE, silence]))
        with api.events("When is the ferry?") as events:
            next(filter(api.text_of, events))
        self.assertTrue(silence.was_cancelled.wait(PATIENCE_SECONDS))
        [answer] = eventually(lambda: self.proxy.records(events.response.headers)[1:])
        self.assertIn("The client left", " ".join(answer["coverage"]["notes"]))

    @whole_and_streamed
    def test_a_client_that_gives_up_before_the_answer_cancels_the_call(self, api, stream):
        silence = Silence()
        self.provider.will(silence)
        timeout = 0.1
        while not silence.began.is_set() and timeout < PATIENCE_SECONDS:
            self.assertRaises(api.package.APITimeoutError, api.ask, "Hello", stream, timeout=timeout)
            timeout *= 2
        self.assertTrue(silence.was_cancelled.wait(PATIENCE_SECONDS))
