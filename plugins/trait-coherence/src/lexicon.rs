//! Classes of English words.

pub fn is_among(list: &str, word: &str) -> bool {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| *byte == b' ');
    let bytes = list.as_bytes();
    !word.is_empty()
        && list.contains(word)
        && list
            .match_indices(word)
            .any(|(at, _)| is_edge(bytes.get(at.wrapping_sub(1))) && is_edge(bytes.get(at + word.len())))
}

/// Changes nothing that is asserted.
pub fn is_filler(word: &str) -> bool {
    matches!(word, "really" | "actually" | "currently" | "just" | "absolutely" | "do" | "does" | "still" | "very")
        || matches!(word, "truly" | "honestly" | "totally" | "definitely" | "now" | "got" | "too" | "quite" | "even")
}

/// The rest of the sentence is supposed, or is someone else's.
pub fn is_unreal(word: &str) -> bool {
    matches!(word, "if" | "unless" | "suppose" | "supposing" | "imagine" | "pretend" | "wish" | "hypothetically")
        || matches!(
            word,
            "say" | "says" | "said" | "saying" | "wrote" | "writes" | "told" | "claim" | "claims" | "asked"
        )
        || matches!(word, "would" | "i'd" | "whether" | "maybe" | "perhaps" | "when" | "sometimes" | "example")
        || matches!(word, "assume" | "doubt" | "assuming" | "thought" | "dream" | "hope" | "someday" | "means" | "mean")
}

pub fn ends_phrase(word: &str) -> bool {
    matches!(
        word,
        "," | "and" | "but" | "or" | "so" | "because" | "though" | "who" | "which" | "that" | "when" | "where"
    ) || matches!(word, "in" | "at" | "on" | "for" | "with" | "from" | "of" | "by" | "to" | "as" | "about" | "near")
        || matches!(word, "i" | "is" | "here" | "right" | "these" | "since" | "named" | "living" | "based" | "if")
}

/// Points at something that only the context names.
pub fn is_vague(word: &str) -> bool {
    matches!(word, "\"" | "it" | "it's" | "this" | "those" | "them" | "you" | "your" | "him" | "her" | "his" | "their")
        || matches!(word, "the" | "how" | "what" | "there" | "both" | "all" | "some" | "much" | "not" | "they" | "we")
        || matches!(word, "have" | "love" | "like" | "hate" | "especially" | "anymore" | "yet" | "either" | "ones")
}

pub fn is_habit(verb: &str) -> bool {
    matches!(
        verb.strip_suffix('s').unwrap_or(verb),
        "drive" | "smoke" | "drink" | "eat" | "speak" | "play" | "swim" | "cook" | "sing" | "dance" | "ride" | "wear"
    )
}

/// Says when to call. Months that are also given names are left out.
pub fn is_time(word: &str) -> bool {
    is_among(
        "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thurs fri sat today tonight \
         tomorrow later asap anytime back next january february march july september october november december \
         christmas easter weekday weekend",
        word.strip_suffix("days").map_or(word, |_| word.trim_end_matches('s')),
    )
}

pub fn is_nationality(word: &str) -> bool {
    is_among(
        "american british english irish scottish welsh french german spanish italian portuguese dutch swedish polish \
         russian greek turkish indian chinese japanese korean canadian mexican brazilian australian african asian \
         european christian catholic jewish muslim hindu buddhist",
        word,
    )
}

const OPPOSITES: &[(&str, &str)] = &[
    ("shy", "outgoing"),
    ("introvert", "extrovert"),
    ("introverted", "extroverted"),
    ("patient", "impatient"),
    ("optimist", "pessimist"),
    ("optimistic", "pessimistic"),
    ("tall", "short"),
    ("rich", "poor"),
    ("man", "woman"),
    ("tidy", "messy"),
    ("cheerful", "grumpy"),
    ("religious", "atheist"),
];

pub fn opposite(quality: &str) -> Option<&'static str> {
    OPPOSITES.iter().find_map(|&(one, other)| (quality == one).then_some(other).or((quality == other).then_some(one)))
}

/// A lasting quality, as opposed to a mood.
pub fn is_quality(word: &str) -> bool {
    opposite(word).is_some()
        || is_among("vegan vegetarian student retired divorced blind deaf athletic friendly honest kind punctual", word)
        || is_nationality(word)
}

/// Titles in one line may describe the same job. The first names the line.
const OCCUPATIONS: &[&str] = &[
    "teacher professor tutor lecturer instructor educator coach",
    "doctor physician surgeon pediatrician psychiatrist cardiologist",
    "nurse midwife",
    "lawyer attorney solicitor barrister",
    "engineer developer programmer architect",
    "scientist researcher chemist biologist physicist",
    "chef baker",
    "waiter waitress bartender barista",
    "salesman saleswoman salesperson cashier clerk",
    "accountant banker analyst auditor",
    "journalist reporter editor",
    "driver trucker",
    "officer policeman policewoman detective cop",
    "vet veterinarian",
    "therapist psychologist counselor counsellor",
    "builder carpenter contractor",
    "secretary receptionist",
    "farmer rancher",
    "librarian",
    "dentist",
    "pharmacist",
    "pilot",
    "plumber",
    "electrician",
    "mechanic",
    "firefighter",
    "soldier",
    "astronaut",
    "hairdresser barber",
    "janitor cleaner",
];

pub fn occupation(title: &str) -> Option<&'static str> {
    OCCUPATIONS.iter().find(|line| is_among(line, title))?.split(' ').next()
}

/// A member of a household, and the wider kind that it implies.
pub fn household(noun: &str) -> Option<(&str, Option<&'static str>)> {
    let noun = noun.strip_suffix('s').unwrap_or(noun);
    Some(match noun {
        "child" | "children" | "kid" => ("child", None),
        "son" | "daughter" => (noun, Some("child")),
        "brother" | "sister" => (noun, Some("sibling")),
        "wife" | "husband" => (noun, Some("spouse")),
        "dog" | "cat" | "horse" | "rabbit" | "parrot" | "hamster" => (noun, Some("pet")),
        "sibling" | "spouse" | "pet" | "car" | "boyfriend" | "girlfriend" | "grandchildren" => (noun, None),
        _ => return None,
    })
}

pub fn number_word(word: &str) -> Option<u32> {
    const SMALL: [&str; 19] = [
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
    ];
    const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
    (1..).zip(SMALL).chain((20..).step_by(10).zip(TENS)).find(|(_, name)| *name == word).map(|(value, _)| value)
}
