"""A real LiteLLM proxy on loopback, guarded as the manual says, in front of a mock provider."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import yaml

MANUAL = Path(__file__).parents[3] / "docs/gateways.md"
MASTER_KEY = "sk-only-for-this-test-0123456789"
PATIENCE_SECONDS = 240
# Without these it downloads lists when it starts.
LOCAL_LISTS = ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "POLICY_TEMPLATES"]


def configuration(provider_url, is_live):
    def model(name, provider, url):
        return {"model_name": name, "litellm_params": {"model": provider, "api_base": url, "api_key": "none"}}

    [block] = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    guard = yaml.safe_load(block)
    return {
        **({"guardrails": guard["guardrails"]} if is_live else guard),
        "model_list": [
            model("gpt", "openai/gpt-4o-mini", f"{provider_url}/v1"),
            model("claude", "anthropic/claude-haiku-4-5", provider_url),
        ],
        "general_settings": {"master_key": MASTER_KEY},
    }


class Gateway:
    def __init__(self, provider_url, is_live=False):
        """A live one lacks the policy that holds streams back."""
        self.folder = tempfile.TemporaryDirectory()
        config, self.log = Path(self.folder.name, "config.yaml"), Path(self.folder.name, "litellm.log")
        config.write_text(yaml.safe_dump(configuration(provider_url, is_live)))
        variables = {
            **os.environ,
            **{f"LITELLM_LOCAL_{name}": "True" for name in LOCAL_LISTS},
            "CONFIG_FILE_PATH": str(config),
            "HF_HUB_OFFLINE": "1",
            # Anything else that it might ask for ends at the mock.
            "HTTP_PROXY": provider_url,
            "HTTPS_PROXY": provider_url,
            "NO_PROXY": "127.0.0.1",
        }
        with socket.create_server(("127.0.0.1", 0)) as listener, self.log.open("w") as log:
            url, descriptor = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
            self.process = subprocess.Popen(
                [sys.executable, "-m", "uvicorn", "litellm.proxy.proxy_server:app", "--fd", str(descriptor)],
                cwd=self.folder.name,
                env=variables,
                pass_fds=[descriptor],
                stdout=log,
                stderr=log,
            )
        headers = {"authorization": f"Bearer {MASTER_KEY}"}
        self.client = httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False)

    def wait(self):
        try:
            self.client.get("/health/liveliness").raise_for_status()
        except httpx.HTTPError as error:
            raise AssertionError(f"LiteLLM did not start:\n{self.log.read_text()}") from error
        return self.client

    def close(self):
        self.client.close()
        self.process.kill()
        self.process.wait()
        self.folder.cleanup()
