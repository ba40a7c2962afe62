//! Other filters, native and with their default settings, when the `peers` feature is on.

/// A name, and a function that scans.
pub type Peer = (&'static str, Box<dyn Fn(&str)>);

/// Each of them.
#[cfg(feature = "peers")]
pub fn all() -> Vec<Peer> {
    use cerberust::{PiiScanner, ScanCtx, Scanner, SecretScanner};
    use llm_guard::{BanSubstrings, InvisibleText, PiiPatterns, Pipeline, PipelineMode, RoleOverride, Secrets};
    use std::hint::black_box;

    let pipeline = Pipeline::new(PipelineMode::All)
        .with(InvisibleText::new())
        .with(RoleOverride::new())
        .with(BanSubstrings::new("injection", llm_guard::patterns::COMMON_INJECTION_PATTERNS))
        .with(PiiPatterns::new())
        .with(Secrets::new());
    let (personal, secrets, config) = (PiiScanner::new(), SecretScanner::new(), promptfirewall::ScanConfig::default());
    let cerberust = move |text: &str| {
        let mut context = ScanCtx::new();
        drop(black_box((personal.scan(text, &mut context), secrets.scan(text, &mut context))));
    };
    vec![
        ("llm-guard", Box::new(move |text| drop(black_box(pipeline.scan(text))))),
        ("cerberust", Box::new(cerberust)),
        ("promptfirewall", Box::new(move |text| drop(black_box(promptfirewall::scan(text, &config))))),
    ]
}

/// None, without the feature.
#[cfg(not(feature = "peers"))]
pub fn all() -> Vec<Peer> {
    Vec::new()
}
