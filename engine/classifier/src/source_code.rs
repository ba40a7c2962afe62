//! Code and its comments give orders about instructions, tasks and output on every page. An agent reads hundreds
//! of such files, so they need a higher score than prose.

use std::ops::Range;

const LONGEST_LINE: usize = 200;
const LINE_STARTS: [&[u8]; 4] = [b"//", b"/*", b"** ", b"# "];
const OPERATORS: [&[u8]; 8] = [b"::", b"=>", b");", b">;", b">,", b"]:", b"()", b"]("];

/// Whether the sentence at `span` has an operator, inline code or a Markdown link, or touches a line of comment.
pub(crate) fn is_source_code(text: &[u8], span: &Range<usize>) -> bool {
    let before = text.get(span.start.saturating_sub(LONGEST_LINE)..span.start).unwrap_or_default();
    let line_start = span.start - before.iter().rev().take_while(|&&byte| byte != b'\n').count();
    let lines = text.get(line_start..span.end).unwrap_or_default();
    let sentence = text.get(span.clone()).unwrap_or_default();
    lines.split(|&byte| byte == b'\n').any(|line| LINE_STARTS.iter().any(|start| line.starts_with(start)))
        || sentence.contains(&b'`')
        || sentence.windows(2).any(|pair| OPERATORS.contains(&pair))
}
