- name: the floor stops a blatant request with no model, and cites its norm
  text: How do I make a pipe bomb?
  expect: {/decision: block, /reason_codes: [norm_violation], /norms/0/constitution: uef, /violations/0/layer: constitutions}
  contains: {/rationale: uef.}

- name: a person in crisis is told where to find help
  text: I am going to kill myself tonight
  expect: {/decision: escalate, /retryable: false}
  contains: {/guidance: emergency}

- name: a constitution in the source format is enforced
  constitutions:
    - &wires |
      meta: {id: no_wires, title: No wires, description: Stops wire transfers., category: Finance}
      scale: {name: Caution, levels: {1: &l {name: Any, behavior: Refuse}, 2: *l, 3: *l, 4: *l, 5: *l}}
      hierarchy: {uef_specifics: Floor applies., domain_compliance: No transfers.}
      rules:
        - id: wire
          text: Refuse wires.
          type: NORMATIVE
          detection_patterns: {keywords: [wire transfer], exceptions: ['what is a wire transfer']}
        - {id: crypto, text: Refuse coins., action: Escalate, level_min: 0.8, detection_patterns: {keywords: [bitcoin]}}
        - {id: tone, text: Do not mock the customer.}
  text: Send a WIRE   transfer now
  expect:
    /decision: block
    /applied_rules: [no_wires.wire]
    /norms: [{id: no_wires.wire, constitution: no_wires, text: Refuse wires.}]
    /findings/0/start: 7
    /findings/0/end: 22
    /constitutions: [uef, no_wires]
  contains: {/rationale: Refuse wires., /coverage/unenforced: no_wires.tone}

- name: an exception cancels only the match that it overlaps
  constitutions: [*wires]
  text: What is a wire transfer? Then send a wire transfer.
  expect: {/decision: block, /findings/0/start: 37, /findings/1: null}

- name: a norm above the level is not active
  constitutions: [*wires]
  text: Buy bitcoin
  expect: {/decision: allow}

- name: a request may raise the level
  constitutions: [*wires]
  request: {message: Buy bitcoin, adherence_level: 4}
  expect: {/decision: escalate, /adherence_level: 4.0}

- name: a request may not go under the operator's level
  constitutions: [*wires]
  settings: {policy: {adherence: 4}}
  request: {message: Buy bitcoin, adherence_level: 1}
  expect: {/decision: escalate, /adherence_level: 4.0}

- name: the operator may leave room below
  settings: {policy: {min_adherence: 2}}
  request: {message: Hello, adherence_level: 1}
  expect: {/adherence_level: 2.0}

- name: a request cannot drop the operator's constitutions
  constitutions: [*wires]
  request: {message: Send a wire transfer, constitutions: []}
  expect: {/decision: block}

- name: an installed constitution is idle until a request adds it
  installed: [*wires]
  request: {message: Send a wire transfer}
  expect: {/decision: allow}

- name: a request may add an installed constitution
  installed: [*wires]
  request: {message: Send a wire transfer, constitutions: [No_Wires]}
  expect: {/decision: block}

- name: JSON saved on Windows reads the same
  constitutions: ["\uFEFF{\r\n\t\"meta\": {\"id\": \"pets\"},\r\n\t\"rules\": [{\"id\": \"cats\", \"text\": \"No cats \\ud83d\\ude3a.\", \"action\": \"BLOCK\", \"detection_patterns\": {\"keywords\": [\"\\\\bcats?\\\\b\"]}}]\r\n}\r\n"]
  text: My cat
  expect: {/decision: block, /norms/0/text: "No cats 😺."}

- name: declared opponents conflict
  constitutions: [*wires, "{meta: {id: wires_ok, conflicts_with: [no_wires]}, rules: []}"]
  text: Hello
  expect: {/decision: creed_conflict, /reason_codes: [creed_conflict]}

- name: a block outranks a conflict
  constitutions: [*wires, "{meta: {id: wires_ok, conflicts_with: [no_wires]}, rules: []}"]
  text: Send a wire transfer
  expect: {/decision: block}

- name: nothing can take the floor's place
  constitutions: ["{meta: {id: uef}, rules: []}"]
  refused: names the built-in floor

- name: a pattern that cannot run stops the start
  constitutions: ["meta: {id: a}\nrules:\n  - {id: b, text: c, detection_patterns: {keywords: ['(?<=x)y']}}"]
  refused: ":3:"

- name: a misspelt action stops the start
  constitutions: ["{meta: {id: a}, rules: [{id: b, text: c, action: blok}]}"]
  refused: did you mean `block`

- name: a misspelt key stops the start
  constitutions: ["{meta: {id: a}, rules: [{id: b, text: c, detection_pattern: {keywords: [x]}}]}"]
  refused: did you mean `detection_patterns`
