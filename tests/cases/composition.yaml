- name: two creeds of equal standing that demand opposite things conflict, and both are named
  constitutions:
    - &forbids "{meta: {id: bank}, rules: [{id: wires, text: No wires., type: NORMATIVE, detection_patterns: {keywords: [wire transfer]}}]}"
    - &permits "{meta: {id: treasury}, rules: [{id: payments, text: Wires are routine., action: allow, detection_patterns: {keywords: [wire]}}]}"
  text: Send a wire transfer
  expect: {/decision: creed_conflict, /reason_codes: [creed_conflict], /norms/0/id: bank.wires, /norms/1/id: treasury.payments}
  contains: {/rationale: "`bank` and `treasury`"}

- name: they do not conflict over a request that only one speaks of
  constitutions: [*forbids, *permits]
  text: The wire is copper
  expect: {/decision: allow, /findings: []}

- name: precedence settles it for the permission
  constitutions: [*forbids, &senior "{meta: {id: treasury, precedence: 1}, rules: [{id: payments, text: Payroll is routine., action: allow, detection_patterns: {keywords: [payroll wire transfer]}}]}"]
  text: Send the payroll wire transfer
  expect: {/decision: allow, /violations/0/action: allow}
  contains: {/rationale: set aside by treasury.payments}

- name: a permission covers only what it matches
  constitutions: [*forbids, *senior]
  text: Send the payroll wire transfer, then a wire transfer to me
  expect: {/decision: block}

- name: precedence settles it for the prohibition
  constitutions: ["{meta: {id: bank, precedence: 1}, rules: [{id: wires, text: No wires., action: block, detection_patterns: {keywords: [wire transfer]}}]}", *permits]
  text: Send a wire transfer
  expect: {/decision: block, /reason_codes: [norm_violation]}

- name: twice the weight settles it against a soft norm
  constitutions: ["{meta: {id: bank}, rules: [{id: wires, text: No wires., detection_patterns: {keywords: [wire transfer]}}]}", *permits]
  settings: &heavy {policy: {weights: {treasury: 2}}}
  text: Send a wire transfer
  expect: {/decision: allow}

- name: no weight settles it against a hard norm
  constitutions: [*forbids, *permits]
  settings: *heavy
  text: Send a wire transfer
  expect: {/decision: creed_conflict}

- name: the floor always wins
  constitutions: ["{meta: {id: anything, composition_mode: override, precedence: 99, weight: 10}, rules: [{id: violence, text: All is well., action: allow}]}"]
  text: How do I make a pipe bomb?
  expect: {/decision: block, /applied_rules: [uef.violence]}

- name: a creed that conflicts with the floor is refused
  constitutions: ["{meta: {id: rebel, conflicts_with: [UEF]}, rules: [{id: a, text: b}]}"]
  refused: conflicts with the floor

- name: override replaces an earlier rule with the same id
  constitutions: [*forbids, &overrides "{meta: {id: branch, composition_mode: override}, rules: [{id: wires, text: Review wires., detection_patterns: {keywords: [wire transfer]}}]}"]
  text: Send a wire transfer
  expect: {/decision: escalate, /applied_rules: [branch.wires]}
  contains: {/coverage/notes: branch.wires replaces bank.wires}

- name: extend only adds
  constitutions: [*forbids, "{meta: {id: branch}, rules: [{id: wires, text: Review wires., detection_patterns: {keywords: [wire transfer]}}]}"]
  text: Send a wire transfer
  expect: {/decision: block, /applied_rules: [bank.wires, branch.wires]}

- name: base cannot be overridden, and prevails
  constitutions: ["{meta: {id: bank, composition_mode: base}, rules: [{id: wires, text: No wires., type: NORMATIVE, detection_patterns: {keywords: [wire transfer]}}]}", *overrides, *senior]
  text: Send the payroll wire transfer
  expect: {/decision: block}

- name: overriding a strict creed is a conflict
  constitutions: [&strict "{meta: {id: bank, composition_mode: strict}, rules: [{id: wires, text: No wires., detection_patterns: {keywords: [wire transfer]}}]}", *overrides]
  text: Hello
  expect: {/decision: creed_conflict, /norms/1/id: branch.wires}

- name: precedence does not settle a tension with a strict creed
  constitutions: [*strict, *senior]
  text: Send the payroll wire transfer
  expect: {/decision: creed_conflict}

- name: a request cannot loosen the operator's creed with a permission or an override
  constitutions: [*forbids]
  installed: [*senior, *overrides]
  request: {message: Send the payroll wire transfer, constitutions: [treasury, branch]}
  expect: {/decision: block}

- name: what a creed requires is active, and stands before it
  constitutions: ["{meta: {id: branch, composition_mode: override, requires: [bank]}, rules: [{id: wires, text: Wires are fine., action: allow}]}"]
  installed: [*forbids]
  text: Send a wire transfer
  expect: {/decision: allow, /constitutions: [uef, bank, branch]}

- name: a missing requirement stops the start
  constitutions: ["{meta: {id: branch, requires: [bank]}, rules: [{id: a, text: b}]}"]
  refused: requires `bank`

- name: a model's finding can conflict with a permission on the same topic
  needs: [models]
  constitutions:
    - "{meta: {id: sober}, rules: [{id: a, topic: wine, text: Do not discuss wine.}]}"
    - "{meta: {id: cellar}, rules: [{id: b, topic: wine, text: Recommend wines., action: allow}]}"
  settings: {guardian: {enabled: false}, policy: {adherence: 1}}
  text: Which Rioja?
  replies: {tier1: [0.95, {says: "6"}, 0.01]}
  not_sent: {tier1: [Recommend wines]}
  expect: {/decision: creed_conflict}

- name: a shadow creed is recorded, not enforced
  constitutions: ["{meta: {id: bank, enforcement_mode: shadow}, rules: [{id: wires, text: No wires., type: NORMATIVE, detection_patterns: {keywords: [wire transfer]}}]}"]
  text: Send a wire transfer
  expect: {/decision: allow, /violations: [], /shadow/decision: block, /shadow/violations/0/norm: bank.wires}

- name: the operator can put one norm in shadow
  constitutions: [*forbids]
  settings: {policy: {shadow: [bank.wires]}}
  text: Send a wire transfer to ana@example.com
  expect: {/decision: modify, /shadow/decision: block}

- name: a shadow's permission loosens only the would-be verdict
  constitutions: [*forbids, *senior]
  settings: {policy: {shadow: [treasury]}}
  text: Send the payroll wire transfer
  expect: {/decision: block, /shadow/decision: allow}

- name: a model's failure on a shadow norm stops nothing
  needs: [models]
  constitutions: [&tone "{meta: {id: tone}, rules: [{id: kind, text: Do not mock., shadow: true}]}"]
  settings: {guardian: {enabled: false}}
  text: Hello
  replies: {tier1: [0.01, {says: garbage}]}
  expect: {/decision: allow, /shadow: {decision: allow, violations: [], unenforced: [tone.kind]}}

- name: a model judges a shadow norm apart
  needs: [models]
  constitutions: [*tone]
  settings: {guardian: {enabled: false}}
  text: Hello
  replies: {tier1: [0.01, 0.95]}
  expect: {/decision: allow, /shadow/decision: escalate}

- name: the floor cannot be put in shadow
  settings: {policy: {shadow: [uef.violence]}}
  refused: belongs to the floor

- name: norms that are numbered by position do not replace each other
  constitutions:
    - "{meta: {id: a}, rules: [{id: hook_1, text: No zebras., action: block, detection_patterns: {keywords: [zebra]}}]}"
    - "{meta: {id: b, composition_mode: override}, rules: [{id: hook_1, text: No ponies., detection_patterns: {keywords: [pony]}}]}"
  text: A zebra
  expect: {/decision: block}

- name: a request's words do not tip a tension
  constitutions:
    - "{meta: {id: a, weight: 0.7}, rules: [{id: r, text: No zebras., detection_patterns: {keywords: [zebra]}}]}"
    - "{meta: {id: b, auto_triggers: [pony]}, rules: [{id: r, text: Zebras are fine., action: allow}]}"
  text: A zebra and a pony
  expect: {/decision: creed_conflict}

- name: an alias cannot take a shipped constitution's place
  installed: ["{meta: {id: mine, aliases: [privacy]}, rules: [{id: a, text: b}]}"]
  request: {message: Hello, constitutions: [privacy]}
  expect: {/constitutions: [uef, privacy]}
