//! A plugin is a type that implements [`Plugin`], and a call of [`export!`].
//!
//! The same type runs as a sandboxed component, or through [`linked`] in a host that cannot load one.

mod action;
#[doc(hidden)]
pub mod component;
pub mod linked;
mod report;
mod test_hosts;
pub mod text;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use action::Action;
pub use component::bindings::safety_stack::plugin::types::{
    Capability, Denial, HttpRequest, HttpResponse, Passage, Report, Request, Role, Scope, Span, Transform, Verdict,
};
pub use test_hosts::{NoGrants, Scripted};

/// The value is made once from the settings, then serialised: each request gets a fresh copy, and nothing else.
pub trait Plugin: Serialize + DeserializeOwned {
    /// Its section of the configuration, less the keys that the host reads.
    type Settings: DeserializeOwned;

    /// Capabilities that it uses only if they are granted. It is not loaded without the others that it uses.
    const OPTIONAL: &[Capability] = &[];

    /// Checks the settings, and does whatever work need not be repeated. An error is shown to the operator.
    fn prepare(settings: Self::Settings) -> Result<Self, String>;

    /// Reports on one request. An error blocks it.
    ///
    /// This runs again from the start after each answer from `host`, so it must depend on nothing else.
    fn inspect(&self, request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String>;
}

/// What a plugin may be granted. By default, nothing.
#[expect(unused_variables, reason = "the names document the arguments")]
pub trait Host {
    /// How likely Tier 1 holds "yes" to `question` about `text`. Keep the request's words out of the question.
    fn judge(&mut self, question: &str, text: &str) -> Result<f64, Denial> {
        Err(Denial::Unavailable)
    }

    /// A vector for each text.
    fn embed(&mut self, texts: &[String]) -> Result<Vec<Vec<f32>>, Denial> {
        Err(Denial::Unavailable)
    }

    /// The key's values from before this request, oldest first.
    fn recall(&mut self, scope: Scope, key: &str) -> Result<Vec<Vec<u8>>, Denial> {
        Err(Denial::Unavailable)
    }

    /// Appends a value to the key, once the plugin has succeeded.
    fn remember(&mut self, scope: Scope, key: &str, value: &[u8]) -> Result<(), Denial> {
        Err(Denial::Unavailable)
    }

    /// A request under the egress policy.
    fn fetch(&mut self, request: &HttpRequest) -> Result<HttpResponse, Denial> {
        Err(Denial::Unavailable)
    }
}

/// The host's answer, or `None` if an optional capability is not granted. Any other denial is an error.
pub fn if_granted<T>(answer: Result<T, Denial>) -> Result<Option<T>, String> {
    match answer {
        Ok(value) => Ok(Some(value)),
        Err(Denial::Unavailable) => Ok(None),
        Err(denial) => Err(denial.into()),
    }
}

/// Makes a [`Plugin`] this crate's component.
#[macro_export]
macro_rules! export {
    ($plugin:ty) => {
        #[cfg(target_arch = "wasm32")]
        #[expect(unsafe_code, reason = "the component's exports")]
        const _: () = {
            type Exported = $crate::component::Exported<$plugin>;
    $crate::component::bindings::export_inspector!(Exported with_types_in $crate::component::bindings);
        };
    };
}
