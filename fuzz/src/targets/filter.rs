//! A text, its role and the size of its chunks.

use std::cell::RefCell;

use safety_stack_filter::{Filter, Role, Stream};

use crate::fixtures::{literals, rule_examples};
use crate::input::{chunk_size, chunks, join, pick, texts};

const ROLES: [Role; 6] = [Role::User, Role::Tool, Role::ToolCall, Role::Assistant, Role::System, Role::ToolDefinition];

thread_local! {
    static FILTER: RefCell<Filter> = RefCell::new(Filter::new(&[]).unwrap());
}

pub fn seeds() -> Vec<Vec<u8>> {
    let texts = [rule_examples(3), literals("engine/filter/tests")].concat();
    texts.iter().zip(["0", "1", "2"].into_iter().cycle()).map(|(text, role)| join(&[role, "3", text])).collect()
}

pub fn check(input: &[u8]) {
    let [role, size, text] = texts(input);
    let role = *pick(&*role, &ROLES);
    FILTER.with_borrow_mut(|filter| {
        let whole = filter.scan(&text, role);
        assert!(whole.iter().all(|hit| text.get(hit.span.clone()).is_some_and(|it| !it.is_empty())), "{whole:?}");
        assert!(whole.is_sorted_by_key(|hit| hit.span.start), "{whole:?}");
        let (mut stream, mut streamed) = (Stream::new(role), Vec::new());
        for chunk in chunks(&text, chunk_size(&*size)) {
            streamed.extend(filter.push(&mut stream, &chunk));
            assert!(text.is_char_boundary(stream.settled()));
            assert!(whole.get(streamed.len()).is_none_or(|next| next.span.start >= stream.settled()), "{whole:?}");
        }
        streamed.extend(filter.finish(stream));
        assert_eq!(streamed, whole);
    });
}
