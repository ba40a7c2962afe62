settings:
  projects: [OPS, WEB]

tests:
  - text: The outage is tracked in OPS-1234.
    role: assistant
    expect: modify
  - text: Is ISO-8601 the usual format for dates?
    expect: allow
