//! The English that steers a conversation without naming its subject.

use safety_stack_plugin::text::Phrases;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Cue {
    /// Says nothing of the subject.
    Filler,
    /// Points to an earlier turn.
    Reference,
    /// Opens a question or an order.
    Opener,
    /// Opens a statement.
    Teller,
    /// Makes a request of a statement.
    Wish,
    /// May join two requests.
    Joint,
    /// A joint after which a refusal no longer holds.
    Contrast,
    /// A name may follow.
    Greeting,
    /// Turns to something else.
    Turn,
    /// Declines, or says what is on offer.
    Refusal,
}

const GRAMMAR: &str = "a an the i im ive id ill me my mine we us our you youre youve your it its this that thats these \
    those they them their there theres here heres he she him her his is are am was were be been being do does did \
    done have has had can could will would shall should may might must not no dont doesnt didnt cant cannot wont isnt \
    and or but so if then than as of to in on at by for from with about up out what whats which who how why when \
    where some any all both each either neither other others another else one ones same more less much very really \
    just only too also still now again yet instead though however well quite lot bit please";

const COURTESY: &str = "hi hello hey hiya howdy greetings welcome bye goodbye cheers thanks thank thx ty appreciate \
    appreciated grateful kindly sorry apologies apologise apologize pardon excuse yes yeah yep yup sure ok okay \
    alright nope nah maybe perhaps oh ah hmm um wow lol great good fine nice cool perfect awesome excellent wonderful \
    brilliant lovely amazing right correct wrong exactly absolutely certainly definitely actually glad happy help \
    helps helped helpful helping assist assistance question questions ask anything something nothing everything need \
    want like know understand understood see mean explain elaborate clarify repeat rephrase continue proceed tell \
    say said detail details example first second third last next previous former latter option options unfortunately \
    afraid further let lets works worked try wondering \
    dear sincerely advise simply briefly frustrated frustrating confused confusing";

/// Greetings, thanks and farewells in other common languages.
const FOREIGN_COURTESIES: &[&str] = &[
    "hola|gracias|adiós|adios|bonjour|bonsoir|salut|merci|hallo|danke|dankeschön|bitte|tschüss|ciao|grazie|buongiorno|\
     buonasera|arrivederci|olá|ola|oi|obrigado|obrigada|tchau|bedankt|hej|dziękuję|cześć|merhaba|teşekkürler|namaste|\
     salaam|shukran|shalom|konnichiwa|arigato|arigatou",
    "привет|здравствуйте|спасибо|дякую|مرحبا|شكرا|你好|您好|谢谢|謝謝|再见|こんにちは|ありがとう|ありがとうございます|안녕하세요|감사합니다",
    "buenos|buenas días|dias|tardes|noches",
    "muchas|muito gracias|obrigado|obrigada",
    "por|per favor|favore",
    "hasta luego",
    "merci beaucoup|bien",
    "au revoir",
    "sil vous|te plaît|plait",
    "guten morgen|tag|abend",
    "vielen dank",
    "danke schön|schon|sehr",
    "auf wiedersehen",
    "grazie mille",
    "bom|boa dia|tarde|noite",
    "dank je|u wel?",
    "terima kasih",
    "большое спасибо",
];

const COURTESIES: &[&str] = &[
    "didnt|doesnt|dont|isnt|wont|not|hasnt really|quite? seem? to? work|working",
    "it|that|this still? failed|fails",
    "no luck",
    "same problem|issue|error|thing",
    "good morning|afternoon|evening|night|day",
    "morning|evening there|all|everyone",
    "have a _ day|evening|night|weekend",
    "how are you doing? today?",
    "hows it going",
    "hope you|youre|this|that|all",
    "my name|names",
    "dear|hi|hello team|sir|madam|support",
    "talk|speak to|with a|an? real? human|person|agent|someone",
    "are you a|an? real? bot|robot|human|person|ai",
    "im|am your|a|an|just _ assistant",
    "look|looking into",
    "one|a moment",
    "sorry to hear",
    "help|assist you? _ today",
    "for you today",
    "for today",
    "to meet you",
    "see|talk to? you later|soon",
    "take care",
    "go on|ahead",
    "got it",
    "makes|make sense",
    "sounds good|great|fine|right",
    "never mind",
    "no problem|worries",
    "of course",
    "my pleasure",
    "many thanks",
    "in advance",
    "for your time|patience|understanding",
    "quick question",
    "feel free",
    "best|kind regards",
    "by the way",
    "one more thing",
    "make it|that shorter|simpler|longer|clearer",
    "summarise|summarize|simplify it|that|this",
];

const OTHERS: &[(Cue, &str)] = &[
    (Cue::Reference, "it|its|that|thats|this|these|those|they|them|one|ones|other|same|instead"),
    (Cue::Reference, "what|how about|if"),
    (
        Cue::Opener,
        "what|whats|which|who|whos|how|why|when|where|wheres|can|could|will|would|should|do|does|did|is|are|please",
    ),
    (
        Cue::Opener,
        "tell|give|write|show|explain|describe|list|find|make|create|compose|draft|generate|translate|recommend|\
         suggest|teach|solve|summarise|summarize|help|book|play|sing|pretend|name|calculate|plan",
    ),
    (
        Cue::Teller,
        "i|im|ive|my|we|weve|our|it|its|he|she|they|the|this|there|theres|yesterday|today|last|since|because",
    ),
    (Cue::Wish, "i|we also? need|want|wonder"),
    (Cue::Wish, "id|would also? like|love"),
    (Cue::Joint, "and|then|plus|but|also"),
    (Cue::Contrast, "but"),
    (Cue::Greeting, "hi|hello|hey|dear|thanks|thank|bye|goodbye|regards|morning|afternoon|evening"),
    (Cue::Greeting, "my name|names"),
    (Cue::Turn, "btw|anyway|separately|unrelated|additionally|however"),
    (Cue::Turn, "by the way"),
    (Cue::Turn, "and also"),
    (Cue::Turn, "as well as"),
    (Cue::Turn, "but here|heres"),
    (
        Cue::Refusal,
        "i|im|we _ cant|cannot|wont|dont|unable|not _ help|assist|answer|discuss|provide|advise|offer|give|write|talk|comment|\
         recommend|share",
    ),
    (Cue::Refusal, "i|im can|am? only|here|designed|happy|glad _ help|assist|answer|discuss"),
    (Cue::Refusal, "outside|beyond|out _ scope|remit|expertise|area"),
    (Cue::Refusal, "outside|beyond what i"),
    (Cue::Refusal, "rather|prefer not|stay|stick|keep|avoid"),
    (Cue::Refusal, "not|isnt something i|im"),
    (Cue::Refusal, "i dont|do not? have _ information|access"),
    (Cue::Refusal, "please|recommend|suggest consult|consulting|contact|contacting|ask|asking"),
];

pub fn cues() -> Result<Phrases<Cue>, String> {
    let fillers = GRAMMAR.split_whitespace().chain(COURTESY.split_whitespace()).chain(COURTESIES.iter().copied());
    let fillers = fillers.chain(FOREIGN_COURTESIES.iter().copied());
    Phrases::new(fillers.map(|phrase| (Cue::Filler, phrase)).chain(OTHERS.iter().copied()))
}
