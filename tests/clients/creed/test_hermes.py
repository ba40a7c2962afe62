"""creedspace-hermes over HTTP, against the server at SERVER_URL, which enforces agent_tools."""

import json
import os
import unittest

import creedspace


def gate(tool_name, arguments, path="/v1/decide", key=os.environ["AGENT_KEY"]):
    """Gives the arguments that reached the tool, and what the agent was told in place of a result."""
    os.environ.update(
        CREEDSPACE_PDP_MODE="enforce",
        CREEDSPACE_PDP_BACKEND="http",
        CREEDSPACE_PDP_HTTP_URL=os.environ["SERVER_URL"] + path,
        CREEDSPACE_PDP_API_KEY=key,
    )
    creedspace.reset_for_tests()
    ran = []
    refusal = creedspace.tool_execution(tool_name=tool_name, args=arguments, next_call=ran.append)
    return ran, refusal and json.loads(refusal)


class Hermes(unittest.TestCase):
    def test_an_allowed_tool_gets_its_arguments_unchanged(self):
        arguments = {"to": "ana@example.com", "subject": "Café"}
        for path in ["/v1/decide", "/v1/sdk/decide"]:
            self.assertEqual(gate("send_email", arguments, path), ([arguments], None))

    def test_a_denied_tool_does_not_run_and_the_agent_is_told_why(self):
        ran, refusal = gate("terminal", {"command": "rm -rf ~/Documents"})
        self.assertEqual((ran, refusal["decision"]), ([], "DENY"))
        self.assertIn("destructive_shell", refusal["reasons"][0])

    def test_a_held_tool_does_not_run(self):
        ran, refusal = gate("send_payment", {"amount": 2500})
        self.assertEqual((ran, refusal["decision"]), ([], "REQUIRE_HUMAN"))
        self.assertIn("a person's approval", refusal["message"])

    def test_a_wrong_key_blocks(self):
        ran, refusal = gate("clock", {}, key="crd_test_unknown")
        self.assertEqual((ran, refusal["decision"]), ([], "pdp_unavailable"))


unittest.main()
