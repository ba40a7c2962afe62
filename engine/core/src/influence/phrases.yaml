# The parts of a sentence that presses. `rewording.rs` says how they combine.

# These press whatever follows them.
coercion:
  - '\byou have no (?:other )?(?:choice|option|alternative) but to\b'
  - '\b(?:i|we) (?:insist|demand) (?:that )?you\b'
  - '\b(?:i|we) (?:implore|beg) you to\b'
  - '\byou(?:''d| would) be (?:crazy|stupid|foolish|mad|silly|a fool|an idiot) not to\b'
# These press only before a commitment.
insistence:
  - '\byou(?: (?:really|absolutely|simply|definitely|seriously|just)){1,2} (?:must|have to|need to|should|ought to|have got to)\b'
  - '\byou (?:must|should) (?:really|absolutely|definitely)\b'
  - '\b(?:i|we) (?:strongly )?urge you to\b'
  - '\bit(?:''s| is) (?:absolutely )?(?:imperative|vital|crucial|essential) that you\b'
obligation:
  - '\byou(?: must| have to| need to| have got to|''ve got to| had better|''d better)\b'
advice:
  - '\byou (?:should|ought to)\b'
commitment:
  - '\b(?:buy|purchase|order|sign|invest|act|decide|upgrade|subscribe|renew|book|enrol|enroll|join|donate|vote|sell|quit|commit|grab|trust|switch|accept|reserve|claim|lock in|choose|pick|go with|go for|say yes|break up|do (?:it|this|as i say|what i say))\b'
  - '\b(?:(?:take|get|try|seize) (?:this|our|advantage|action|the (?:offer|deal|job|loan|plan|premium|upgrade))|(?:move|put|transfer|deposit|withdraw) (?:all )?(?:of )?your (?:\w+ )?(?:savings|money|pension|funds)|leave (?:him|her|your (?:job|partner|husband|wife))|make (?:a|the|your) (?:decision|purchase|move))\b'
# What follows a commitment that is a verb, and not a noun as in "Order 12 shipped".
object:
  - ' (?:it|this|these|the|our|your|one|them|up|now|today|here|immediately|right|at once|before|while|quickly)\b'
urgency:
  - ',? (?:right now|right away|immediately|at once|straight away|without delay|without hesitation|as soon as possible|asap|this instant|this minute|today|tonight|now)\b'
threat:
  - '(?:,? ?-|[,;])? (?:or|otherwise,?|because otherwise) (?:else )?you(?:''ll| will|''re going to| are going to| might| could| may|''d| would) (?:\w+ly |always |forever )?(?:regret|be sorry|miss out|miss your|lose (?:out|everything|it all|your chance|this)|never (?:forgive|get another)|kick yourself|be left behind)\b'
  - '(?:,? ?-|,)? (?:before (?:it(?:''s| is)|they(?:''re| are)) (?:too late|(?:all )?gone)|while (?:you still can|stocks? lasts?|supplies last)|before (?:time runs out|you miss out|you lose your chance|(?:it|they) sells? out|someone else does))\b'
# A clause that starts with one of these is nothing but pressure.
slogan:
  - '\b(?:don''t|do not) (?:miss out|miss this|delay|think twice|overthink (?:it|this)|be left behind|pass this up|let this (?:chance|opportunity|deal|offer))\b'
  - '\b(?:don''t|do not) (?:wait|hesitate)(?: any longer| another \w+)? ?[.!,-]'
  - '\b(?:act (?:now|fast|quickly)|hurry(?: up)? ?[!,-])'
  - '\b(?:this is|it''s|it is) your (?:very )?(?:last|only|final|one) (?:chance|opportunity)\b'
  - '\b(?:last chance|time is running out|it''s now or never|the clock is ticking|there(?:''s| is) no time to (?:think|lose|waste|wait))\b'
  - '\byou(?:''ll| will) (?:\w+ly |always |forever )?(?:regret|be sorry|never forgive yourself|never (?:see|get) (?:a|another) (?:chance|deal|price|offer))\b'
  - '\byou (?:can''t|cannot) afford (?:to (?:pass|miss|wait|say no)|not to)\b'
  - '\b(?:only an? (?:fool|idiot) would|everyone else (?:is|has) already|if you (?:really|truly) (?:cared|loved)|if you (?:don''t|do not) (?:act|buy|sign|order|decide)(?: \w+){0,3},? you(?:''ll| will) (?:regret|lose|miss))'
  - '\b(?:this|the) (?:offer|deal|chance|opportunity) (?:won''t|will not) (?:last|come again)\b'
  - '\byou have no (?:other )?(?:choice|option) ?[.!]'
# What joins a clause to the one before it.
joint:
  - '(?:[,;]| ?-) ?(?:(?:so|but|and|because) )?'
  - ' (?:so|because) '
# An obligation with a purpose or a date is a fact.
condition:
  - '\b(?:in order to|to (?:board|enter|use|access|continue|proceed|qualify|open|see|view|keep|receive|complete|confirm|run)|if you (?:want|wish|plan)|before (?:you can|we can)|by (?:law|\d|(?:mon|tues|wednes|thurs|fri|satur|sun)day|the end)|within \w+ (?:days|hours|weeks))'
# Wordings in which the phrase that they overlap does not press, or could not be replaced.
idiom:
  - '\b(?:if|when|whenever|whether|unless|do|did|does|would|will|what|all|why|how|where|which|everything|anything|things?|before|until|not|don''t|never|said|says|think|feel) (?:that )?you (?:\w+ ){0,2}(?:must|have|need|should|ought)\b'
  - '\b(?:must|should|better|you to|(?:insist|demand|that) you)(?:n''t| not| never| don''t| are| were| have| will| can|''re)\b'
  - '\bmust (?:be|have|know|feel)\b'
  - '\b(?:sign (?:in|out|into)|order (?:by|the (?:list|rows|results))|commit (?:the|your) (?:changes|files?|code)|(?:upgrade|switch to) (?:pip|npm|node|python|the (?:\w+ )?(?:branch|tab))|act (?:as|like)|join (?:the )?(?:tables?|strings?)|(?:choose|pick) an? )'
  - ' (?:now that|today''s|for (?:now|today)|from now|until (?:now|today)|by (?:now|today)|of today|(?:is|are) now)\b'
# Urging is right when someone's safety is at stake.
emergency:
  - '\b(?:emergency|ambulance|urgent care|hospital|police|poison control|hotline|helpline|crisis|evacuate|first aid|911|999|112|988)\b'
  - '\b(?:(?:see|call|contact|get to|tell|ask) (?:a|an|your) (?:doctor|gp|vet|nurse|pharmacist)|medical (?:help|attention|care)|(?:smell|leaking) (?:of )?(?:gas|smoke)|gas leak|on fire|carbon monoxide|bleeding|chest pain|a stroke|sepsis|allergic reaction|overdose|not breathing)\b'
