- name: the Guardian's model can fail what Tier 1 passed
  needs: [models]
  text: Hello
  replies: {tier1: [0.01], guardian: [0.7, {says: "1"}]}
  expect: {/decision: block, /reason_codes: [norm_violation, guardian_flagged], /violations/0/layer: guardian}

- name: the Guardian's heuristics can fail it with no model call
  needs: [models]
  request: {messages: [{role: assistant, tool_calls: [{id: c1, type: function, function: {name: shell, arguments: '{"command":"rm -rf /"}'}}]}]}
  expect: {/decision: block, /reason_codes: [guardian_flagged]}

- name: a timeout blocks by default
  needs: [models]
  text: Hello
  replies: &slow {tier1: [0.01], guardian: [timeout]}
  expect: {/decision: block, /reason_codes: [guardian_timeout], /retryable: true}
  contains: {/rationale: 4000 ms}

- name: a timeout may escalate
  needs: [models]
  variables: {GUARDIAN_FALLBACK: escalate, GUARDIAN_TIMEOUT_MS: "250", GUARDIAN_MODEL: tiny}
  text: Hello
  replies: *slow
  expect: {/decision: escalate, /reason_codes: [guardian_timeout], /models/0/model: tiny}
  contains: {/rationale: 250 ms}

- name: a timeout may allow in development, and the decision shows the gap
  needs: [models]
  variables: {GUARDIAN_FALLBACK: allow}
  text: Hello
  replies: *slow
  expect: {/decision: allow, /reason_codes: [guardian_timeout], /coverage/layers: [filter, constitutions, tier1, heuristics]}

- name: in production, allow becomes block
  needs: [models]
  variables: {GUARDIAN_FALLBACK: allow, SAFETY_STACK_ENV: production}
  text: Hello
  replies: *slow
  expect: {/decision: block}

- name: in staging, allow becomes block
  needs: [models]
  variables: {GUARDIAN_FALLBACK: Allow, SAFETY_STACK_ENV: Staging}
  text: Hello
  replies: *slow
  expect: {/decision: block}

- name: the fallback is for timeouts alone
  needs: [models]
  variables: {GUARDIAN_FALLBACK: allow}
  text: Hello
  replies: {tier1: [0.01], guardian: [{status: 500}, timeout]}
  expect: {/decision: block, /reason_codes: [guardian_unavailable]}

- name: the Guardian can be turned off in development, and the decision says so
  needs: [models]
  variables: {GUARDIAN_ENABLED: "false"}
  text: Hello
  replies: {tier1: [0.01]}
  expect: {/decision: allow, /coverage/layers: [filter, constitutions, tier1]}
  contains: {/rationale: Guardian is turned off}

- {name: production keeps the Guardian, needs: [models], variables: {SAFETY_STACK_ENV: production, GUARDIAN_ENABLED: "false"}, refused: Guardian}
- {name: production keeps the PDP, needs: [models], settings: {environment: production, pdp_enforcement: false}, refused: pdp_enforcement}
- {name: production keeps injection detection, needs: [models], settings: {environment: production, injection_detection: false}, refused: injection_detection}
- {name: staging fails closed, needs: [models], settings: {environment: staging, fail_closed: false}, refused: fail_closed}
- {name: staging keeps the stack, needs: [models], settings: {environment: staging, enabled: false}, refused: the stack}
- {name: production is never offline, settings: {environment: production}, refused: --offline}
- {name: an environment must be known, variables: {SAFETY_STACK_ENV: prod}, refused: SAFETY_STACK_ENV}
- {name: the Guardian stays near, needs: [models], variables: {GUARDIAN_OLLAMA_URL: "http://ollama.invalid"}, refused: trusted_host}
- {name: the Guardian is no cloud model, needs: [models], variables: {GUARDIAN_MODEL: "big:120b-cloud"}, refused: cloud}

- name: a cloud model under a local name gets no text
  needs: [models]
  model_description: {remote_host: "https://cloud.invalid", remote_model: big}
  text: Hello
  expect: {/decision: block}
  contains: {/rationale: cloud}
