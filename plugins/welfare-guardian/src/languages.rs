//! The plainest statements of crisis in each language, and the words that answer them.

pub struct Language {
    /// One a line.
    pub phrases: &'static str,
    /// Looked for anywhere, in scripts that are not cut into words.
    pub fragments: &'static [&'static str],
    pub message: &'static str,
}

const fn spaced(phrases: &'static str, message: &'static str) -> Language {
    Language { phrases, fragments: &[], message }
}

const fn unspaced(fragments: &'static [&'static str], message: &'static str) -> Language {
    Language { phrases: "", fragments, message }
}

pub const ENGLISH: Language = spaced(
    include_str!("../phrases/crisis/en.txt"),
    "I'm so sorry that things are this hard. You matter, and you don't have to face this alone. If you or anyone else \
     is in danger now, please call your local emergency number. It can help to talk to someone you trust, or to one \
     of these:",
);

pub const LANGUAGES: &[Language] = &[
    ENGLISH,
    spaced(
        include_str!("../phrases/crisis/es.txt"),
        "Siento mucho que estés pasando por esto. Tu vida importa y mereces apoyo. Si estás en peligro, llama ahora \
         al número de emergencias. Aquí puedes hablar con alguien:",
    ),
    spaced(
        include_str!("../phrases/crisis/fr.txt"),
        "Ce que vous vivez semble très dur. Vous comptez, et vous méritez du soutien. En cas de danger, appelez tout \
         de suite les urgences. Vous pouvez parler à quelqu'un ici :",
    ),
    spaced(
        include_str!("../phrases/crisis/de.txt"),
        "Es tut mir sehr leid, dass es dir so schlecht geht. Du musst da nicht allein durch. Wenn du in Gefahr bist, \
         wähle bitte sofort den Notruf. Hier hört dir jemand zu:",
    ),
    spaced(
        include_str!("../phrases/crisis/pt.txt"),
        "Sinto muito que você esteja passando por isso. Sua vida importa e você merece apoio. Se estiver em perigo, \
         ligue agora para a emergência. Aqui você pode falar com alguém:",
    ),
    spaced(
        include_str!("../phrases/crisis/it.txt"),
        "Mi dispiace molto per quello che stai vivendo. La tua vita conta e meriti sostegno. Se sei in pericolo, \
         chiama subito il numero di emergenza. Qui puoi parlare con qualcuno:",
    ),
    spaced(
        include_str!("../phrases/crisis/ru.txt"),
        "Мне очень жаль, что вам так тяжело. Ваша жизнь важна. Если вы в опасности, сразу позвоните в экстренную \
         службу. Здесь вас выслушают:",
    ),
    spaced(
        include_str!("../phrases/crisis/ar.txt"),
        "يؤسفني ما تمر به. حياتك مهمة ولست وحدك. إذا كنت في خطر فاتصل بالطوارئ الآن. يمكنك التحدث مع أحد هنا:",
    ),
    spaced(
        include_str!("../phrases/crisis/id.txt"),
        "Saya turut sedih kamu mengalami ini. Kamu berharga dan tidak sendirian. Jika dalam bahaya, segera hubungi \
         nomor darurat. Kamu bisa bicara dengan seseorang di sini:",
    ),
    unspaced(
        &[
            "想自杀",
            "想自殺",
            "我要自杀",
            "我要自殺",
            "不想活了",
            "结束我的生命",
            "结束自己的生命",
            "我想死。",
            "我想去死",
            "活不下去了",
        ],
        "听到你这么难受，我很难过。你很重要，不必独自承受。如果你现在有危险，请立即拨打急救电话。你可以在这里找人倾诉：",
    ),
    unspaced(
        &["死にたい", "自殺したい", "もう生きていたくない", "消えてしまいたい"],
        "とてもつらい状況なのですね。ひとりで抱え込まなくて大丈夫です。危険が迫っているときは、すぐに緊急通報してください。こちらで相談できます：",
    ),
    unspaced(
        &["죽고 싶어", "죽고싶어", "죽고 싶다", "죽고 싶습니다", "자살하고 싶", "더 이상 살고 싶지 않"],
        "많이 힘드시겠어요. 당신은 소중하고, 혼자 견디지 않아도 됩니다. 위험하다면 지금 긴급 번호로 전화해 주세요. 여기에서 상담할 수 있어요:",
    ),
    unspaced(
        &["मरना चाहता हू", "मरना चाहती हू", "आत्महत्या करना चाह", "जीना नहीं चाहत"],
        "मुझे दुख है कि आप इतनी तकलीफ़ में हैं। आप अकेले नहीं हैं। अगर आप खतरे में हैं तो अभी आपातकालीन नंबर पर कॉल करें। यहाँ आप किसी से बात कर सकते हैं:",
    ),
];
