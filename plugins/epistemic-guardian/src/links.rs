//! The parts of a text that are not prose: links, DOIs and code.

use std::ops::Range;

use safety_stack_plugin::text::hash;

pub struct Link {
    pub span: Range<usize>,
    /// The same whatever the scheme, `www.`, fragment or final slash, and for a DOI and its link.
    pub key: u32,
}

pub fn links(text: &str) -> Vec<Link> {
    let mut links = Vec::new();
    if !may_have_link(text) {
        return links;
    }
    let mut at = 0;
    let ends = |it: char| it.is_whitespace() || matches!(it, '<' | '>' | '"' | '`' | '[' | ']' | '|' | '“' | '”');
    for chunk in text.split_inclusive(ends) {
        if let Some(start) = may_have_link(chunk).then(|| link_start(chunk)).flatten() {
            let link = chunk.get(start..).unwrap_or_default();
            let link = link.split("\\n").next().unwrap_or(link);
            let link = link.trim_end_matches(|last| ends(last) || ".,;:!?)}'*\\".contains(last));
            let address = link.replace("\\/", "/");
            let mut bare = address.split('#').next().unwrap_or_default().trim_end_matches('/');
            for prefix in ["http://", "https://", "www.", "dx.", "doi.org/"] {
                bare = bare.strip_prefix(prefix).unwrap_or(bare);
            }
            links.push(Link { span: at + start..at + start + link.len(), key: hash(bare) });
        }
        at += chunk.len();
    }
    links
}

/// Far cheaper than a search for each way in which a link starts.
fn may_have_link(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, [_, b'/'] | b"w."))
}

fn link_start(chunk: &str) -> Option<usize> {
    ["http://", "https://", "www."].iter().filter_map(|mark| chunk.find(mark)).min().or_else(|| doi_start(chunk))
}

fn doi_start(chunk: &str) -> Option<usize> {
    let start = chunk.find("10.")?;
    let (registrant, _) = chunk.get(start + 3..)?.split_once('/')?;
    (registrant.len() >= 4 && registrant.bytes().all(|byte| byte.is_ascii_digit())).then_some(start)
}

/// Fenced blocks. A fence that is never closed hides nothing.
pub fn code_blocks(text: &str) -> Vec<Range<usize>> {
    let mut fences = text.match_indices("```").map(|(at, _)| at);
    std::iter::from_fn(|| Some(fences.next()?..fences.next()?)).collect()
}
