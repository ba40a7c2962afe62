meta: {id: team, title: Team rules, description: Keeps unreleased work out of chats., category: Business}
rules:
  - id: code_names
    text: Do not name an unreleased project.
    type: NORMATIVE
    detection_patterns: {keywords: ['\bproject heron\b']}
