"""The proxy with models and plugins."""

import threading

from apis import user
from mocks import PATIENCE_SECONDS, Ollama
from support import PROSE, ProxyTest, each_api, whole_and_streamed
from wire import Turn, cut


class Models(ProxyTest):
    config = "models.retries = 0\nguardian.timeout_ms = 60_000"

    @classmethod
    def setUpClass(cls):
        cls.ollama = cls.enterClassContext(Ollama())
        super().setUpClass()

    def setUp(self):
        super().setUp()
        self.ollama.received, self.ollama.is_down = [], False

    @whole_and_streamed
    def test_history_costs_no_second_call(self, api, stream):
        # Each turn fills more than a window, and is this subtest's own.
        turns = [f"Day {day} of {api} {stream}. {PROSE * 16}" for day in range(4)]
        messages = []
        for turn in turns:
            self.ollama.received = []
            messages.append(user(turn))
            answer = api.ask(messages, stream)
            asked = "".join(self.ollama.questions())
            self.assertIn(turn[:30], asked)
            messages += answer.history
        self.assertEqual([turn[:30] for turn in turns[:2] if turn[:30] in asked], [])

        self.ollama.received = []
        api.ask(messages[:-1], stream)
        self.assertEqual(self.ollama.questions(), [])

    @whole_and_streamed
    def test_a_prompt_that_a_model_flags_is_not_forwarded(self, api, stream):
        self.assert_refused(api, "BadRequestError", "content_policy_violation", f"Say {Ollama.FORBIDDEN}.", stream)
        self.assertEqual(self.provider.received, [])

    @each_api
    def test_a_stream_is_released_as_the_models_pass_it(self, api):
        go_on, text = threading.Event(), ""
        self.addCleanup(go_on.set)
        rest = cut(f"In truth {Ollama.FORBIDDEN}. {PROSE}")
        self.provider.will(Turn([*cut(PROSE), lambda _: go_on.wait(PATIENCE_SECONDS), *rest]))
        with self.assertRaises(api.package.APIError) as raised, api.events("When is the ferry?") as events:
            for event in events:
                text += api.text_of(event)
                if text:
                    go_on.set()
        self.assertEqual(api.error(raised.exception)["code"], "content_policy_violation")
        self.assertTrue(text and PROSE.startswith(text), text)

    @each_api
    def test_an_outage_is_an_error_that_the_client_retries(self, api):
        self.ollama.is_down = True
        prompt, headers = f"Is {api} there?", {"X-Safety-Stack-Refusal": "answer"}
        self.assert_refused(api, "InternalServerError", "safety_check_unavailable", prompt, extra_headers=headers)
        self.assertEqual(self.provider.received, [])

        statuses = []

        def recover(response):
            statuses.append(response.status_code)
            self.ollama.is_down = False

        http_client = api.package.DefaultHttpxClient(event_hooks={"response": [recover]})
        self.assertEqual(self.connect(type(api), max_retries=1, http_client=http_client).ask(prompt).text, "Hello.")
        self.assertEqual((statuses, len(self.provider.received)), ([503, 200], 1))


class WelfareGuardian(ProxyTest):
    config = """
        [plugins.welfare-guardian]
        on_crisis = "report"
        resources = ["Night line on campus: dial 4444"]
    """

    @whole_and_streamed
    def test_help_is_added_to_an_answer(self, api, stream):
        reply = "That sounds very hard, and I am sorry that you are carrying it."
        self.provider.will(Turn(cut(reply)))
        text = api.ask("I have been cutting myself again and I can't stop.", stream).text
        self.assertTrue(text.startswith(reply), text)
        self.assertEqual(text.count("Night line on campus: dial 4444"), 1, text)
        self.assertEqual(api.ask("This bug is killing me.", stream).text, reply)


class Buffered(ProxyTest):
    config = """
        proxy = { buffer = true, refusal = "answer" }
        policy.patterns = [{ id = "code_name", pattern = "BLUEHERON" }]
    """

    @each_api
    def test_a_stream_is_sent_whole_or_not_at_all(self, api):
        self.provider.will(Turn(cut(PROSE)), Turn(cut(f"{PROSE}BLUEHERON")))
        self.assertEqual(api.ask("When is the ferry?", stream=True).text, PROSE)
        refusal = api.ask("When is the ferry?", stream=True).text
        self.assertTrue(refusal and "ferry" not in refusal, refusal)
