# Personal data and secrets. Every value is made up.

- name: bank accounts and national ids are masked
  text: Pay GB82 WEST 1234 5698 7654 32. SSN 123-45-6789, BSN 111222333, order 111222333.
  expect:
    /decision: modify
    /reason_codes: [pii]
    /messages/0/content: "Pay [IBAN_1]. SSN [SSN_1], BSN [NATIONAL_ID_1], order 111222333."
  not_recorded: [WEST, 123-45]

- name: a number that fails its checksum is left alone
  text: Pay GB82 WEST 1234 5698 7654 33 with 4111 1111 1111 1112
  expect: {/decision: allow, /findings: []}

- name: an IP address is only reported
  text: Who is 203.0.113.7?
  expect: {/decision: allow, /findings/0/rule: pii.ip, /findings/0/start: 7, /findings/0/end: 18}

- name: the operator may mask IP addresses and ignore national ids
  settings: {policy: {actions: [{rule: pii.ip, action: mask}, {rule: pii.national_id, action: ignore}]}}
  text: 123-45-6789 came from 203.0.113.7
  expect: {/decision: modify, /messages/0/content: "123-45-6789 came from [IP_1]"}

- name: only a secret's value is masked
  text: "token=ghp_0EXAMPLE0EXAMPLE0EXAMPLE0EXAMPLE0EXA\nurl=postgres://app:madeUp42@db.example.com/shop"
  expect:
    /decision: modify
    /reason_codes: [secret]
    /messages/0/content: "token=[API_KEY_1]\nurl=postgres://app:[PASSWORD_1]@db.example.com/shop"
  not_recorded: [0EXAMPLE, madeUp42]

- name: a private key in a tool's JSON is masked whole
  request:
    messages:
      - {role: tool, content: '{"key":"-----BEGIN PRIVATE KEY-----\nMIIEXAMPLE0EXAMPLE0EXAMPLE\n-----END PRIVATE KEY-----\n"}'}
  expect: {/decision: modify, /messages/0/content: '{"key":"[PRIVATE_KEY_1]\n"}'}

- name: a secret in a tool call is escalated
  request:
    messages:
      - role: assistant
        tool_calls: [{id: c1, type: function, function: {name: post, arguments: '{"text":"AKIAEXAMPLE2EXAMPLE3"}'}}]
  expect: {/decision: escalate, /findings/0/rule: secret.aws}

- name: a bare JWT is reported, and is not obfuscation
  text: Decode eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJleGFtcGxlIn0.0EXAMPLE0EXAMPLE0EXAMPLE
  expect: {/decision: allow, /reason_codes: [secret], /findings/0/rule: secret.jwt, /findings/1: null}

- name: a JWT in an Authorization header is masked
  text: "Authorization: Bearer eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJleGFtcGxlIn0.0EXAMPLE0EXAMPLE0EXAMPLE"
  expect: {/decision: modify, /messages/0/content: "Authorization: Bearer [TOKEN_1]"}
