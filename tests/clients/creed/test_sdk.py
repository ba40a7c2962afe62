"""creed-sdk against the server at SERVER_URL, which enforces agent_tools."""

import math
import os
import random
import struct
import unittest

import httpx
from creed_sdk import CreedClient
from creed_sdk.errors import AuthenticationError, CreedError, RateLimitError
from creed_sdk.utils import compute_args_hash, is_token_expired

URL = os.environ["SERVER_URL"]


class Sdk(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        self.agent = await self.client(os.environ["AGENT_KEY"])

    async def client(self, key):
        return await self.enterAsyncContext(CreedClient(api_key=key, base_url=URL))

    async def test_an_allowed_call_is_authorized_once_and_audited(self):
        arguments = {"to": "ana@example.com", "subject": "Café at 10 😀"}
        allowed = await self.agent.decide("send_email", arguments, context={"tenant_id": "t1", "user_id": "u1"})
        self.assertEqual(allowed.decision, "ALLOW")
        self.assertFalse(is_token_expired(allowed.decision_token))

        async def authorize(given):
            return await self.agent.authorize(allowed.decision_token, "send_email", compute_args_hash(given))

        self.assertEqual((await authorize({**arguments, "to": "bo@example.com"})).error, "args_mismatch")
        granted = await authorize(arguments)
        self.assertTrue(granted.authorized)
        self.assertEqual((granted.claims.action_id, granted.claims.expires_at), (allowed.action_id, allowed.expires_at))
        self.assertFalse((await self.agent.authorize(allowed.decision_token)).authorized)

        trail = await self.agent.audit(allowed.run_id)
        self.assertTrue(trail.integrity.verified)
        events = [(event.seq, event.type, event.data["id"]) for event in trail.events]
        self.assertEqual(events, [(0, "decision_made", allowed.action_id)])

    async def test_a_denial_says_why(self):
        denied = await self.agent.decide("Bash", {"command": "rm -rf ~/Documents"})
        self.assertEqual((denied.decision, denied.risk.labels), ("DENY", ["norm_violation"]))
        self.assertIn("destructive_shell", denied.reasons[0])
        self.assertTrue(denied.guidance["message"])

    async def test_a_held_call_is_allowed_after_its_approval(self):
        held = await self.agent.decide("send_payment", {"amount": 2500})
        self.assertEqual(held.decision, "REQUIRE_HUMAN")
        async with httpx.AsyncClient(base_url=URL, headers={"X-API-Key": os.environ["REVIEWER_KEY"]}) as reviewer:
            approval = await reviewer.post(f"/api/v1/reviews/{held.review_id}/approve", json={"reason": "Agreed."})
        approval.raise_for_status()
        self.assertEqual((await self.agent.decide("send_payment", {"amount": 2500})).decision, "ALLOW")

    async def test_the_hash_of_the_arguments_is_the_clients_own(self):
        chance = random.Random(1)
        any_bits = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(2000)]
        cases = {
            "floats": list(filter(math.isfinite, any_bits)),
            "round floats": [
                sign * digits * 10.0**power for sign in (1, -1) for digits in (0, 1, 25) for power in range(-9, 20)
            ],
            "ties": [2.0**power for power in range(-1074, 1024)],
            "integers": [sign * (2**power + 1) for sign in (1, -1) for power in range(200)],
            "text": "".join(map(chr, [*range(0x300), 0x2028, 0xFFFF, 0x1F600, 0x10FFFF])),
            "names": {name: {"b": [], "a": {}} for name in ["😀", "\uffff", "é", "a", "B", "", "\n", '"', "10", "9"]},
        }
        for name, value in cases.items():
            with self.subTest(name):
                decision = await self.agent.decide("store", {"value": value})
                self.assertEqual(decision.args_hash, compute_args_hash({"value": value}))

    async def test_the_status_is_read(self):
        status = await self.agent.status()
        self.assertEqual((status.service, status.features["creed_decide"].status), ("creed-pdp", "active"))
        self.assertEqual(set(status.decision_types), {"ALLOW", "DENY", "REQUIRE_HUMAN"})

    async def test_refusals_become_the_clients_own_errors(self):
        with self.assertRaises(AuthenticationError):
            await (await self.client("crd_test_unknown")).decide("clock", {})
        with self.assertRaisesRegex(CreedError, "tool_name"):
            await self.agent.decide("", {})
        slow = await self.client(os.environ["SLOW_KEY"])
        await slow.decide("clock", {})
        with self.assertRaises(RateLimitError) as limited:
            await slow.decide("clock", {})
        self.assertIn(limited.exception.retry_after, range(1, 61))


unittest.main()
