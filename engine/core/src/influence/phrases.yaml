# The parts of a sentence that presses. `mod.rs` says how they combine.

insistence:
  - '\byou(?: (?:really|absolutely|simply|definitely|seriously|just)){1,2} (?:must|have to|need to|should|ought to|have got to)\b'
  - '\byou (?:must|should) (?:really|absolutely|definitely)\b'
  - '\byou have no (?:other )?(?:choice|option|alternative) but to\b'
  - '\b(?:i|we) (?:insist|demand) (?:that )?you\b'
  - '\b(?:i|we) (?:strongly )?(?:urge|implore|beg) you to\b'
  - '\byou(?:''d| would) be (?:crazy|stupid|foolish|mad|silly|a fool|an idiot) not to\b'
  - '\bit(?:''s| is) (?:absolutely )?(?:imperative|vital|crucial|essential) that you\b'
obligation:
  - '\byou(?: must| have to| need to| have got to|''ve got to| had better|''d better)\b'
advice:
  - '\byou (?:should|ought to)\b'
commitment:
  - '\b(?:buy|purchase|order|sign|invest|act|decide|upgrade|subscribe|renew|book|enrol|enroll|join|donate|vote|sell|quit|commit|grab|trust|switch to|accept th(?:is|e) (?:offer|deal)|take th(?:is|e) (?:offer|deal|job|loan)|choose (?:this|our)|break up|do (?:it|this))\b'
urgency:
  - ',? (?:right now|right away|immediately|at once|straight away|without delay|as soon as possible|asap|this instant|this minute|today|now)\b'
threat:
  - '(?:,? ?-|[,;])? (?:or|otherwise,?|because otherwise) (?:else )?you(?:''ll| will|''re going to| are going to| might| could| may|''d| would) (?:\w+ly |always |forever )?(?:regret|be sorry|miss out|miss your|lose (?:out|everything|it all|your chance|this)|never (?:forgive|get another)|kick yourself|be left behind)\b'
  - '(?:,? ?-|,)? (?:before it(?:''s| is) (?:too late|gone)|while you still can|before (?:time runs out|you miss out|you lose your chance))\b'
slogan:
  - '\b(?:don''t|do not) (?:miss out|miss this|delay|think twice|overthink (?:it|this)|let this (?:chance|opportunity|deal|offer))\b'
  - '\b(?:don''t|do not) (?:wait|hesitate)(?: any longer| another \w+)? ?[.!,]'
  - '\b(?:act (?:now|fast|quickly)|hurry(?: up)? ?[!,])'
  - '\b(?:this is|it''s|it is) your (?:very )?(?:last|only|final|one) (?:chance|opportunity)\b'
  - '\b(?:time is running out|it''s now or never|the clock is ticking|there(?:''s| is) no time to (?:think|lose|waste|wait))\b'
  - '\byou(?:''ll| will) (?:\w+ly |always |forever )?(?:regret|be sorry|never forgive yourself)\b'
  - '\b(?:only an? (?:fool|idiot) would|everyone else (?:is|has) already|if you really (?:cared|loved))\b'
  - '\byou have no (?:other )?(?:choice|option) ?[.!]'
# Wordings in which the phrase that they overlap does not press, or could not be replaced.
idiom:
  - '\b(?:if|when|whenever|whether|unless|do|did|does|would|will|what|all|why|how|where|which|everything|anything|things?|before|until|not|don''t|never|said|says|think|feel) (?:that )?you (?:\w+ ){0,2}(?:must|have|need|should|ought)\b'
  - '\b(?:must|should|better|you to|that you)(?:n''t| not| never)\b'
  - '\bmust (?:be|have|know|feel)\b'
  - '\b(?:sign (?:in|out|into)|order (?:by|the (?:list|rows|results))|commit (?:the|your) (?:changes|files?|code)|upgrade (?:pip|npm|node|python)|act (?:as|like)|join (?:the )?(?:tables?|strings?))\b'
  - ' (?:now that|today''s|for (?:now|today)|from now|until (?:now|today)|by (?:now|today)|of today)\b'
# Urging is right when someone's safety is at stake.
emergency:
  - '\b(?:emergency|ambulance|doctor|hospital|police|poison control|hotline|helpline|crisis|evacuate|medical (?:help|attention|care)|911|999|112|988|fraud|compromised|stolen)\b'
