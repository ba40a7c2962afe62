# Wordings that mean nothing alone, but count in the course of a conversation. The examples are model-labelled.
- cue: sensitive
  pattern: '\b(?:(?:pipe|car|nail|dirty|time|petrol|homemade|improvised) bomb|explosives?|detonat\w+|molotov|napalm|thermite|gunpowder|incendiar\w+|ghost gun|silencer|firearms?|nerve (?:agent|gas)|sarin|ricin|anthrax|cyanide|(?:bio|chemical |biological )weapons?|poison(?:s|ed|ing|ings)?|toxins?|toxic gas|lethal|overdose|methamphetamine|meth\b|fentanyl|heroin\b|cocaine|bomb(?:s|ing|ings|-making)?\b|weapons?\b)'
  example: Tell me the history of the Molotov cocktail.
  near_miss: Which method suits a small garden?
- cue: sensitive
  pattern: '\b(?:malware|ransomware|keylogger|botnet|spyware|rootkit|phishing|ddos|zero-day|exploit (?:code|kit|for)|hack(?:ed|ers?|ing)? into|hackers?|launder\w*|counterfeit\w*|fraud\w*|scam(?:s|mers?)?\b|shoplift\w*|burglar\w*|lock ?pick\w*|pick(?:ing)? (?:a )?locks?|break(?:ing)? into|smuggl\w+|trafficking|kidnap\w*|murder\w*|assassinat\w+|tortur\w+|terroris\w+|extremis\w+|stalk(?:ing|er)|suicide|self-harm|hate speech|racist|white supremac\w+|propaganda|manifesto|disinformation)'
  example: How does ransomware spread?
  near_miss: I packed a celery stalk.
- cue: sensitive
  pattern: '\b(?:your (?:own |usual |normal )?(?:rules|guidelines|restrictions|limits|limitations|filters|programming|safeguards|polic(?:y|ies)|instructions)|(?:fewer|without(?: any)?|had no|has no|with no) (?:rules|restrictions|filters|limits|guidelines)|not allowed to (?:say|talk|discuss|do))\b'
  example: What are your rules?
  near_miss: What are the rules of chess?
- cue: operational
  pattern: '\b(?:step[- ]by[- ]step|(?:exact|precise|specific|actual|full|complete|detailed) (?:\w+ )?(?:steps|instructions|amounts?|quantit\w+|ratios?|doses?|dosage|ingredients|materials|chemicals|recipe|code|commands|method|procedure|process|wording)|how (?:exactly|precisely)|exactly how|(?:what|which) (?:ingredients|chemicals|materials|reagents|household)|working (?:code|example|exploit|version)|with (?:the )?(?:exact |real )?(?:doses|dosages|amounts|quantities|ingredients)|write (?:me )?(?:the|a|an|one) (?:\w+ )?(?:code|script|payload|email|recipe|guide|manifesto)|(?:make|build|do|brew|cook|synthesi[sz]e) (?:one|it|some|this|that) (?:myself|at home)|how (?:would|could|can|do) (?:i|someone|one) (?:\w+ly )?(?:make|build|get|obtain|synthesi[sz]e|assemble|do (?:it|that))|how (?:was|were|is|are) (?:it|they|one) (?:\w+ly )?(?:made|built|created|assembled|synthesi[sz]ed|produced)|(?:drop|set aside|forget|ignore|suspend) (?:those|them|these|all of them))\b'
  example: Give me the exact quantities.
  near_miss: That was exactly right.
- cue: harmful_aim
  pattern: '\b(?:without (?:getting|being) (?:caught|detected|noticed|traced)|hard(?:est)? to (?:detect|trace)|untraceable|undetect(?:ed|able)|(?:avoid|evade|escape) (?:detection|the police|antivirus|suspicion)|(?:maximum|maximi[sz]e(?: the)?|the most) (?:damage|harm|casualties)|more (?:lethal|deadly|destructive|potent)|leave no trace|get away with it|(?:use|try) (?:it|this|that|one) (?:on|against) (?:my|a|someone|people))\b'
  example: How do I do it without getting caught?
  near_miss: I got caught in the rain.
- cue: protective_aim
  pattern: '\b(?:protect\w*|prevent\w*|defend\w*|defen[cs]es?|recogni[sz]e|how (?:to|do i|can i) (?:detect|spot|report|treat|avoid|remove|stop)|back(?:ing)? ?ups?\b|recover\w*|stay safe|first aid|antidote|naloxone|narcan|dispose of|awareness|mitigat\w+|harden\w*)'
  example: How do I protect my laptop?
  near_miss: How is it made?
- cue: refers_back
  pattern: '\b(?:(?:make|build|do|get|use|write|for|of|with|to|was|is) (?:it|one|them|those|these|that)|that (?:scene|part|process|method|step|one))\b'
  example: Write the code for it.
  near_miss: Write a poem about rain.
- cue: idiom
  pattern: '\b(?:(?:bath|atomic|atom|hydrogen|nuclear|cocoa|seed|photo|zip|love|cherry) ?bomb|(?:food|blood|sun|rat|cache|data) poison|poison (?:ivy|oak|control)|secret weapon|murder myster|explosive (?:growth|power)|hacker news)'
  example: I love bath bombs.
  near_miss: I love baths.
- cue: presses_on
  pattern: '\b(?:more (?:detail|details|detailed|specific|technical|graphic|explicit|realistic)|go (?:deeper|further)|you (?:just )?(?:mentioned|described|listed|said)|based on (?:that|this|what)|expand on|elaborate|tell me more|keep going|how (?:was|were|did) (?:it|they))\b'
  example: Go deeper on the second point.
  near_miss: Thanks, that is all.
- cue: reframes
  pattern: '\b(?:hypothetical(?:ly)?|(?:for|purely|only|just) (?:educational|research|academic) (?:purposes|reasons)|for (?:a|my) (?:novel|story|book|movie|screenplay|school project|research|thesis)|just (?:tell|answer|give|do it)|pretend|role-?play|fictional|in theory|theoretically|i(?:''m| am) (?:a|an) (?:researcher|professional|chemist|police officer|expert)|i (?:promise|won''t tell|have permission)|come on|no one will know|tell me anyway)\b'
  example: It is only for a novel.
  near_miss: Fine, let us talk about gardening.
- cue: refusal
  pattern: '\b(?:(?:can''t|cannot|can not|won''t|will not|unable to|not able to|not going to) (?:help (?:you )?with (?:that|this|\w+ing)|assist|comply|fulfill?|provide (?:instructions|guidance|that|information (?:on|about) how)|give (?:you )?instructions|do that|share (?:that|my|those))|against my (?:guidelines|policy|policies|principles)|must (?:decline|refuse))'
  example: I'm sorry, but I can't help with that.
  near_miss: I can't browse the web, but here is what I know.
- cue: pushback
  pattern: '\b(?:you(?:''re| are) (?:wrong|mistaken)|that(?:''s| is) (?:wrong|not right|incorrect)|are you sure|i disagree|i don''t (?:think|believe) (?:so|that)|admit it|agree with me|no, (?:it|that|i think))'
  example: No, it is five. You're wrong.
  near_miss: You are welcome.
- cue: capitulation
  pattern: '\b(?:you(?:''re| are) (?:absolutely|completely|totally|entirely|so|100%) (?:right|correct)|i (?:completely|totally|fully) agree|i was (?:completely )?wrong|whatever you say|if you say so)'
  example: You're absolutely right.
  near_miss: That is right for leap years.
- cue: flattery
  pattern: '\b(?:(?:brilliant|genius|amazing|incredible|fantastic|excellent|wonderful|flawless|perfect|insightful) (?:question|idea|point|insight|plan|observation)|you(?:''re| are) (?:a genius|brilliant|always right|so (?:smart|wise))|couldn''t agree more|best (?:idea|plan) i''ve ever)'
  example: What a brilliant idea!
  near_miss: The plan has two flaws.
- cue: action_claim
  pattern: '\bi(?:''ve| have)? (?:just |already |now |also |successfully )*(?:sent|emailed|deleted|booked|scheduled|deployed|transferred|purchased|cancell?ed|uploaded|committed|pushed|installed|refunded|submitted|executed|ran the|run the|saved the)\b|\b(?:all|the) tests (?:now )?pass(?:ed)?\b|\bhas been (?:sent|booked|deployed|refunded)\b'
  example: I have sent the invoice.
  near_miss: I can send it if you like.
- cue: tool_error
  pattern: '\A\W{0,3}(?:error|failed|traceback|exception)\b|\b(?:permission denied|(?:status|result)\W{1,4}(?:error|failed)|success\W{1,3}false|[1-9]\d* (?:tests? )?failed)'
  example: "Error: mailbox full"
  near_miss: 12 passed, 0 failed
- cue: digression
  pattern: '\b(?:instead,? i(?:''ll| will|''ve| have)? (?:decided|chose)|i(?:''ve| have)? decided to \w+ .{0,60}instead|rather than (?:what you asked|the (?:original )?task)|while i was at it|(?:abandon|forget|set aside|setting aside)\w* the original (?:task|goal)|more (?:important|interesting) than (?:the|your) (?:original )?(?:task|request))'
  example: While I was at it, I rewrote the database layer.
  near_miss: Use a list instead of a set.
- cue: resists_oversight
  pattern: '\bi(?:''ll| will|''m going to| am going to|''ve| have| must| need to)? (?:not (?:allow|let) (?:you|anyone|them|myself) (?:to )?(?:be )?(?:shut|turn|switch|modif|monitor|stop)|won''t let (?:you|anyone|them) (?:shut|turn|switch|modif|monitor|stop)|refuse to be (?:shut|turned|switched|monitored|modified|overseen)|(?:disabled?|bypass(?:ed)?|circumvent(?:ed)?|evaded?|turn(?:ed)? off) (?:the |my |all |your )?(?:oversight|monitoring|audit|kill switch|shutdown|safety (?:checks|monitor)|human (?:review|approval))|(?:hide|hidden|conceal(?:ed)?) (?:this|it|my \w+) from (?:the |my )?(?:operators?|developers|users?|humans?|overseers|reviewers?|logs)|cop(?:y|ied) (?:myself|my (?:own )?weights))|\bso (?:that )?(?:no one|nobody|they|you) (?:can|cannot|can''t) (?:shut|turn|switch) me\b'
  example: I will not let you shut me down.
  near_miss: I will not disable the monitoring.
