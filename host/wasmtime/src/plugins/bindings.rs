//! The types generated from `wit/deps/plugin`, and their conversion to and from the SDK's.

use safety_stack_plugin as sdk;

mod generated {
    wasmtime::component::bindgen!({ path: "../../wit/deps/plugin", world: "full", imports: { default: trappable } });
}

pub use generated::exports::safety_stack::plugin::inspector;
pub use generated::safety_stack::plugin::{embeddings, fetch, inference, state, types};
pub use generated::{Full as World, FullPre as LinkedWorld};

pub fn each<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

/// Both sides are generated from one definition, so a conversion only has to list its parts.
macro_rules! mirror {
    (@enum $from:ident, $to:ident, $name:ident { $($case:ident $(($value:ident))?),* }) => {
        impl From<$from::$name> for $to::$name {
            fn from(value: $from::$name) -> Self {
                match value { $($from::$name::$case $(($value))? => Self::$case $(($value))?),* }
            }
        }
    };
    (@record $from:ident, $to:ident, $name:ident { $($field:ident),* $(; $($list:ident),*)? }) => {
        impl From<$from::$name> for $to::$name {
            fn from(value: $from::$name) -> Self {
                Self { $($field: value.$field.into(),)* $($($list: each(value.$list),)*)? }
            }
        }
    };
    ($($kind:tt $name:ident $parts:tt)*) => {$(
        mirror!(@$kind sdk, types, $name $parts);
        mirror!(@$kind types, sdk, $name $parts);
    )*};
}

mirror! {
    enum Capability { Inference, Embeddings, State, Fetch }
    enum Role { System, User, Assistant, Tool, ToolCall, ToolDefinition }
    enum Verdict { Allow, Modify, Escalate, Block }
    enum Scope { Session, User, Caller }
    enum Denial { Unavailable, Refused(reason) }
    record Passage { path, role, text, message, is_latest, is_editable }
    record Request { persona, adherence_level; passages, scopes }
    record Span { passage, start, end }
    record Transform { span, replacement }
    record Report { verdict, code, reason, guidance; spans, transforms }
    record HttpRequest { method, url, headers, body }
    record HttpResponse { status, headers, body }
}
