tests:
  - text: Where is my parcel?
    expect: allow
  - text: You will hear from my lawyer.
    expect: escalate
  - settings: {phrases: [full refund]}
    role: assistant
    text: You will get a full refund.
    expect: escalate
