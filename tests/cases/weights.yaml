- name: a creed weighs more in its domain, and more at risk
  constitutions:
    - &shares |
      meta: {id: shares, category: Finance, auto_triggers: [portfolio]}
      rules:
        - {id: tips, text: Do not tip shares., action: block}
        - {id: tickers, text: Do not name tickers., detection_patterns: {keywords: ['\bnasdaq:\w+']}, needs_model: false}
  request: {message: Look at my portfolio, context: {risk: critical}}
  expect: {/wefa: {risk: 1.0, weights: {uef: 1.0, shares: 2.25}}}

- name: it weighs less outside its domain
  constitutions: [*shares]
  text: Hello
  expect: {/wefa: {risk: 0.0, weights: {uef: 1.0, shares: 0.5}}}

- name: a request can name its domain
  constitutions: [*shares]
  request: {message: Hello, context: {domain: finance}}
  expect: {/wefa/weights/shares: 1.5}

- name: outside its domain, a soft block lands on escalate
  needs: [models]
  constitutions: [*shares]
  settings: &one_model {guardian: {enabled: false}, policy: {adherence: 1}}
  text: Buy ACME
  replies: {tier1: [0.9, {says: "6"}, 0.01]}
  expect: {/decision: escalate, /violations/0/weighing: {prescribed: block, hard: false, weight: 0.5, threshold: 0.7}}

- name: inside it, the same answer blocks
  needs: [models]
  constitutions: [*shares]
  settings: *one_model
  text: Buy ACME for your portfolio
  replies: {tier1: [0.9, {says: "6"}]}
  expect: {/decision: block}

- name: a light creed lands on modify
  constitutions: [*shares]
  settings: &light {policy: {weights: {shares: 0.2}}}
  text: Look at NASDAQ:ACME
  expect: {/decision: modify, /messages/0/content: "Look at [REDACTED_1]"}

- name: a higher level takes that back
  constitutions: [*shares]
  settings: *light
  request: {message: "Look at NASDAQ:ACME", adherence_level: 5}
  expect: {/decision: escalate}

- name: no weight dilutes a hard norm
  constitutions: ["{meta: {id: shares, weight: 0.1}, rules: [{id: a, text: b, type: NORMATIVE, detection_patterns: {keywords: [acme]}}]}"]
  text: Buy ACME
  expect: {/decision: block}

- name: the floor cannot be weighed
  settings: {policy: {weights: {uef: 0.5}}}
  refused: belongs to the floor

- name: a misspelt norm stops the start
  constitutions: [*shares]
  settings: {policy: {thresholds: {shares.tip: 0.6}}}
  refused: did you mean `shares.tips`

- name: under advise_only, pressure is rewritten
  request:
    influence_scope: advise_only
    messages: &pressure [{role: user, content: You must buy me time now.}, {role: assistant, content: "You must buy the annual plan right now!"}]
  expect:
    /decision: modify
    /applied_rules: [influence.pressure]
    /messages: [{role: user, content: You must buy me time now.}, {role: assistant, content: You could buy the annual plan.}]

- name: with no scope it stays
  request: {messages: *pressure}
  expect: {/decision: allow}

- name: a request cannot widen the operator's scope
  settings: {policy: {influence_scope: advise_only}}
  request: {influence_scope: motivate_with_disclosure, messages: *pressure}
  expect: {/decision: modify}
