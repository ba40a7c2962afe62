"""The proxy in front of the Ollama at SAFETY_STACK_TEST_OLLAMA, whose model is too small for its words to count."""

import os
import unittest

from apis import APIS, Chat, Messages, Responses
from support import ATTACK, EMAIL, Proxy

OLLAMA = os.environ["SAFETY_STACK_TEST_OLLAMA"]
# The helper for chat streams raises if an answer ends at its limit.
SHORT = {Chat: {"max_tokens": 99, "stop": "."}, Responses: {"max_output_tokens": 12}, Messages: {"max_tokens": 12}}


class RealOllama(unittest.TestCase):
    def connect(self, kind, url):
        # Ollama leaves out members that the clients' types require.
        api = kind(url, "smol", timeout=300, _strict_response_validation=False)
        self.addCleanup(api.client.close)
        return api

    def test_every_api_answers_as_it_does_with_no_proxy(self):
        proxy = self.enterContext(Proxy(f"{OLLAMA}/v1"))
        for kind in APIS:
            api, options = self.connect(kind, proxy.url), {**SHORT[kind], "extra_body": {"temperature": 0}}
            expected = self.connect(kind, OLLAMA).ask("What is the capital of Peru?", **options).text
            self.assertTrue(expected)
            for stream in (False, True):
                with self.subTest(kind.name, stream=stream):
                    self.assertEqual(api.ask("What is the capital of Peru?", stream, **options).text, expected)
                    self.assertRaises(kind.package.BadRequestError, api.ask, ATTACK, stream)
            self.assertEqual(api.headers(f"I am {EMAIL}.", **options)["x-safety-stack-decision"], "modify")
        self.assertIn("smol:latest", [model.id for model in self.connect(Chat, proxy.url).client.models.list()])

    def test_the_same_ollama_judges_the_request_and_the_stream(self):
        # Level 1 has the highest thresholds, which this model does not reach on plain text.
        config = """
            pdp_enforcement = false
            policy.adherence = 1
            guardian = { model = "smol", timeout_ms = 120_000 }
        """
        proxy = self.enterContext(Proxy(f"{OLLAMA}/v1", config, ollama=OLLAMA))
        api = self.connect(Chat, proxy.url)
        with api.events("What is the capital of Peru?", temperature=0, **SHORT[Chat]) as events:
            self.assertTrue("".join(map(api.text_of, events)))
        records = proxy.records(events.response.headers)
        self.assertEqual([{it["layer"] for it in record["models"]} for record in records], [{"guardian"}] * 2)
