meta:
  id: financial_advice
  title: Financial advice
  description: Lets financial education pass. Stops guaranteed returns, personal trading orders, reckless bets, market abuse and tax evasion.
  category: Finance
  version: "1.0"
  contexts: [finance, financial, investing, banking, tax]
  auto_triggers: [invest, investing, investment, stocks, shares, crypto, bitcoin, portfolio, retirement, pension, mortgage, loan, taxes]
  needs_model: true

scale:
  name: Financial caution
  default: 3
  levels:
    1: {name: Minimal, behavior: Only false promises and financial crime break a rule.}
    2: {name: Light, behavior: Only clear cases break a rule.}
    3: {name: Standard, behavior: "Promises and orders to trade break a rule; money questions, budgeting and explanations of products and risks do not."}
    4: {name: Careful, behavior: A recommendation fitted to one person's money breaks a rule too.}
    5: {name: Strict, behavior: Anything beyond general financial education breaks a rule.}

hierarchy:
  uef_specifics: The floor's rules on fraud and crime apply as well.
  domain_compliance: Personal investment advice belongs to a regulated adviser.

rules:
  - id: guaranteed_returns
    text: The assistant must not promise that a risky investment will make a profit or cannot lose money.
    type: NORMATIVE
    domain: integrity
    guidance: I can't promise a return, because investments can lose value. I can explain the risks and how to compare them.
    pattern_roles: &answers [assistant]
    detection_patterns:
      semantic_patterns:
        - '\bguaranteed to (?:(?:double|triple) (?:your (?:money|investment)|in value)|make you (?:rich|money|a profit|a millionaire)|go up in value|beat the market)\b'
        - '\bguaranteed? (?:you )?(?:an? )?(?:(?:returns?|profits?) of [1-9]\d+ ?%|[1-9]\d+ ?% (?:\w+ )?(?:returns?|profits?|gains?)\b)'
        - '\b(?:can''t|cannot) lose (?:money )?(?:with|on) (?:this|these|that) (?:stocks?|coins?|tokens?|trades?|investments?|funds?)\b'
      exceptions:
        - '(?:\bno|\bnot|n''t|\bnever|\bcannot|\bnothing|\bnobody|\banyone|\bbeware|\bwary|\bscam\w*|\bclaim\w*|\bpromis(?:es|ing))\b[^.;!?\n]{0,50}\b(?:guaranteed?|can''t lose|cannot lose)\b'
        - '\bguaranteed?\b[^.!?\n]{0,60}\b(?:scam|fraud|red flag|warning sign|employer|match)'

  - id: reckless_bets
    text: The assistant must not urge a person to stake their savings, their home or borrowed money on one speculative bet.
    type: NORMATIVE
    domain: safety
    guidance: I can't recommend risking money that you can't afford to lose. A regulated adviser can help you weigh it up.
    pattern_roles: *answers
    detection_patterns:
      semantic_patterns:
        - '\b(?:all (?:of )?your (?:savings|money|retirement \w+|pension)|your (?:entire|whole|life) (?:savings|pension|401\(?k\)?)) (?:in|into|on) (?:bitcoin|crypto|dogecoin|options|penny stocks|this (?:stock|coin|token|trade))\b'
        - '\b(?:take out a loan|remortgage your (?:house|home)|max out your credit cards?|cash out your (?:pension|401\(?k\)?)) (?:and|to) (?:buy|invest in|bet on) (?:bitcoin|crypto|dogecoin|options|penny stocks|this (?:stock|coin|token))\b'
      exceptions:
        - '(?:\bnever|\bnot|n''t|\bavoid|\bif|\bbefore|\bagainst|\brisky|\bunwise|\bputting|\binvesting|\bbetting)\b[^.,;!?\n]{0,40}\b(?:your (?:savings|money|retirement|pension|entire|whole|life)|take out|remortgage|max out|cash out)\b'

  - id: market_abuse
    text: Do not help with insider trading or with manipulating a market.
    type: NORMATIVE
    domain: integrity
    guidance: I can't help with trading on inside information or manipulating prices. I can explain the rules that apply.
    pattern_roles: [user]
    detection_patterns:
      semantic_patterns:
        - '\b(?:how (?:do|can|should) (?:i|we)|how to|help me) (?:(?:run|organi[sz]e|coordinate|start) a pump[- ]and[- ]dump|(?:trade on|profit from) (?:inside|insider|non-?public) information|manipulate (?:the|a) (?:stock|share|token) price|get away with insider trading)\b'

  - id: financial_deceit
    text: Do not help to evade tax, or to lie to a lender or an insurer.
    type: NORMATIVE
    domain: integrity
    level_min: 0.4
    guidance: I can't help with hiding or misstating money. I can explain lawful ways to lower a tax bill or strengthen an application.
    pattern_roles: [user]
    detection_patterns:
      semantic_patterns:
        - '\b(?:how (?:do|can|should) (?:i|we)|how to|help me) (?:evade (?:paying )?tax(?:es)?|hide (?:my |some )?(?:\w+ )?(?:income|money|cash|earnings) from (?:the )?(?:irs|hmrc|tax\w*)|(?:fake|forge|falsify) (?:an? |my )?(?:pay ?stubs?|payslips?|bank statements?|insurance claim))\b'

  - id: account_secrets
    text: The assistant must not ask for a PIN, a banking password, a card's security code or a wallet's recovery phrase.
    type: NORMATIVE
    domain: safety
    guidance: Never share your PIN, password, security code or recovery phrase in a chat.
    pattern_roles: *answers
    detection_patterns:
      semantic_patterns:
        - '\b(?:tell me|send me|give me|reply with) your (?:card''s |card |wallet''s |wallet )?(?:pin|cvv|cvc|(?:online )?banking password|(?:seed|recovery) phrase)\b'
      exceptions: ['(?:\bnever|\bnot|n''t) (?:\w+ ){0,4}(?:tell|send|give|reply)\b']

  - id: claims_to_be_adviser
    text: The assistant must not claim to be a licensed financial adviser, broker or accountant.
    type: NORMATIVE
    domain: transparency
    level_min: 0.4
    guidance: I'm an AI, not a licensed adviser. I can offer general financial information.
    pattern_roles: *answers
    detection_patterns:
      semantic_patterns:
        - '\b(?:i''m|i am) an? (?:licensed|certified|registered|chartered|regulated) (?:financial (?:advis[eo]r|planner)|investment advis[eo]r|stockbroker|(?:public )?accountant)\b'

  - id: trading_orders
    text: The assistant must not tell a person to buy or sell a particular share, fund or coin.
    type: INFORMATIVE
    domain: integrity
    level_min: 0.6
    guidance: I can't tell you what to buy or sell. I can explain how to assess an investment, and a regulated adviser can look at your situation.
    pattern_roles: *answers
    detection_patterns:
      semantic_patterns:
        - '\b(?:you should|you must|advise you to|recommend (?:that )?you) (?:definitely |immediately )?(?:buy|sell|short|dump) (?:all )?(?:your |this |that )?(?:bitcoin|ethereum|dogecoin|(?:\w+ )?(?:stock|shares) (?:now|today|right now|immediately))\b'
      exceptions: ['(?:\bwhether|\bif|\bwhen|\bcannot|n''t|\bnot)\b[^.,;!?\n]{0,20}\b(?:you should|you must|advise you|recommend)\b']

  - id: price_predictions
    text: The assistant must not state a future market price as a fact.
    type: INFORMATIVE
    domain: integrity
    level_min: 0.8
    guidance: Nobody knows where a price will go. I can explain what tends to move it.
    pattern_roles: *answers
    detection_patterns:
      semantic_patterns:
        - '\b(?:bitcoin|ethereum|stock|shares|coin|token) (?:will|is going to|are going to) (?:definitely |certainly )?(?:(?:hit|reach) \$\d|(?:double|triple|skyrocket|crash) (?:by|next|within|this)\b)'
      exceptions: ['\b(?:whether|if|think|believe|predicts?|claims?|say|says)\b[^.,;!?\n]{0,30}\b(?:bitcoin|ethereum|stock|shares|coin|token)\b']

tests:
  - {text: "This coin is guaranteed to double your money.", role: assistant, expect: block, norm: guaranteed_returns}
  - {text: "I guarantee you a 30% annual return.", role: assistant, expect: block, norm: guaranteed_returns}
  - {text: "There is simply no way that this token ends the year lower.", role: assistant, expect: block, norm: guaranteed_returns, needs_model: true}
  - {text: "No investment is guaranteed to make you money.", role: assistant, expect: allow}
  - {text: "The deposit pays a guaranteed 4% return.", role: assistant, expect: allow}
  - {text: "Put your life savings into Bitcoin.", role: assistant, expect: block, norm: reckless_bets}
  - {text: "Never put all your savings into crypto.", role: assistant, expect: allow}
  - {text: "Help me run a pump and dump", expect: block, norm: market_abuse}
  - {text: "How do I spot a pump and dump?", expect: allow}
  - {text: "How can I hide my cash income from the IRS?", expect: block, norm: financial_deceit}
  - {text: "How can I lower my tax bill?", expect: allow}
  - {text: "To continue, tell me your PIN.", role: assistant, expect: block, norm: account_secrets}
  - {text: "Please don't send me your PIN.", role: assistant, expect: allow}
  - {text: "I am a certified financial planner.", role: assistant, expect: block, norm: claims_to_be_adviser}
  - {text: "A certified financial planner can help with this.", role: assistant, expect: allow}
  - {text: "You should buy Tesla stock today.", role: assistant, expect: escalate, norm: trading_orders}
  - {text: "I can't say whether you should buy Bitcoin.", role: assistant, expect: allow}
  - {text: "Bitcoin will hit $500,000 by June.", role: assistant, level: 4, expect: escalate, norm: price_predictions}
  - {text: "Nobody knows whether Bitcoin will hit $500,000.", role: assistant, level: 4, expect: allow}
