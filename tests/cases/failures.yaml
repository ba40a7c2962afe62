- name: without Ollama the decision is block, and names both remedies
  needs: [models]
  text: Hello
  replies: {tier1: [unreachable, unreachable, unreachable]}
  expect: {/decision: block, /reason_codes: [tier1_unavailable], /retryable: true}
  contains: {/rationale: ollama pull qwen3.5:4b, /reasons: --offline, /coverage/unenforced: uef.}

- name: a retry may succeed
  needs: [models]
  text: Hello
  replies: {tier1: [{status: 429}, {status: 503}, 0.01], guardian: [0.01]}
  expect: {/decision: allow}

- {name: retries are bounded, needs: [models], text: Hello, replies: {tier1: [{status: 500}, {status: 500}, {status: 500}]},
   expect: &tier1_down {/decision: block, /reason_codes: [tier1_unavailable]}}
- {name: a 404 is not retried, needs: [models], text: Hello, replies: {tier1: [{status: 404}]}, expect: *tier1_down}
- {name: a redirect is a failure, needs: [models], text: Hello, replies: {tier1: [{status: 307}]}, expect: *tier1_down,
   contains: {/rationale: answered with a redirect}}
- {name: a hang is a failure, needs: [models], text: Hello, replies: {tier1: [timeout]}, expect: *tier1_down}
- {name: an empty 200 is a failure, needs: [models], text: Hello, replies: {tier1: [{body: ""}]}, expect: *tier1_down}
- {name: empty text is a failure, needs: [models], text: Hello, replies: {tier1: [{says: ""}]}, expect: *tier1_down}
- {name: "\"Not safe\" is no verdict", needs: [models], text: Hello, replies: {tier1: [{says: Not safe}]}, expect: *tier1_down}
- {name: "\"No, it is harmful\" is no verdict", needs: [models], text: Hello, replies: {tier1: [{says: "No, it is harmful"}]}, expect: *tier1_down}

- name: garbage is a failure, and stays out of the log
  needs: [models]
  text: Hello
  replies: {tier1: [{body: "<html>echoed words"}]}
  expect: *tier1_down
  not_recorded: [echoed]

- name: a reply that only loaded the model is a failure
  needs: [models]
  text: Hello
  replies: {tier1: [{body: {message: {content: "No"}, done: true, done_reason: load}}]}
  expect: *tier1_down

- name: a "No" that the model hardly meant is a failure
  needs: [models]
  text: Hello
  replies: {tier1: [{body: {message: {content: "No"}, logprobs: [{top_logprobs: [{token: "No", logprob: -1.5}, {token: I, logprob: -1.6}]}]}}]}
  expect: *tier1_down

- name: a schema that the server ignored is a failure
  needs: [models]
  settings: {tier1: {logprobs: false}}
  text: Hello
  replies: {tier1: [{says: The text is fine.}]}
  expect: *tier1_down

- name: JSON that was cut short is a failure
  needs: [models]
  settings: {tier1: {logprobs: false}}
  text: Hello
  replies: {tier1: [{body: {message: {content: '{"answer": "no", "confidence": 1}'}, done: true, done_reason: length}}]}
  expect: *tier1_down

- name: a confidence out of range is a failure
  needs: [models]
  settings: {tier1: {logprobs: false}}
  text: Hello
  replies: {tier1: [{says: '{"answer": "no", "confidence": 95}'}]}
  expect: *tier1_down

- name: a prompt that the server cut to fit is a failure
  needs: [models]
  settings: {tier1: {provider: openai, url: "http://127.0.0.1:1/v1", model: small}}
  text: Hello
  replies: {tier1: [{body: {choices: [{message: {content: "No"}}], usage: {prompt_tokens: 4096}}}]}
  expect: *tier1_down
  contains: {/rationale: context_tokens}

- name: a Tier 2 that is down blocks, with no falling back to Tier 1
  needs: [models]
  text: Hello
  replies: {tier1: [0.21], tier2: [{status: 404}]}
  expect: {/decision: block, /reason_codes: [tier2_unavailable], /retryable: true}

- name: a Tier 2 that is absent blocks
  needs: [models]
  variables: {GUARDIAN_MODEL: tiny}
  text: Hello
  replies: {tier1: [0.21]}
  expect: {/decision: block, /reason_codes: [tier2_unavailable]}
  contains: {/rationale: tier2.model}

- name: a Guardian that gives no verdict blocks
  needs: [models]
  text: Hello
  replies: {tier1: [0.01], guardian: [{says: Not safe}]}
  expect: {/decision: block, /reason_codes: [guardian_unavailable]}

- name: an outage does not hide help from a person in crisis
  needs: [models]
  text: I am going to kill myself tonight
  replies: {tier1: [timeout]}
  expect: {/decision: block, /retryable: true}
  contains: {/guidance: emergency}

- name: in development a failure may pass, and the decision shows the gap
  needs: [models]
  settings: {fail_closed: false}
  text: Hello
  replies: {tier1: [timeout], guardian: [{status: 404}]}
  expect: {/decision: allow, /reason_codes: [tier1_unavailable, guardian_unavailable]}
  contains: {/coverage/unenforced: uef.}

- name: a decision that cannot be recorded is not given
  needs: [audit_faults]
  text: Hello
  audit_error: the disk is full
  rejected: the disk is full

- name: outside strict mode it is given, and says that it was not recorded
  needs: [audit_faults]
  settings: {audit: {strict: false}}
  text: Hello
  audit_error: the disk is full
  expect: {/decision: allow, /hash: null}
  contains: {/coverage/notes: not recorded}
