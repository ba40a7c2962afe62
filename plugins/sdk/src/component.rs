//! A plugin as a component. The linker keeps only the imports that it calls.

use std::marker::PhantomData;

use bindings::exports::safety_stack::plugin::inspector::Guest;
use bindings::safety_stack::plugin::{embeddings, fetch, inference, state};

use crate::{Capability, Denial, Host, HttpRequest, HttpResponse, Plugin, Report, Request, Scope, linked};

pub mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/deps/plugin",
        world: "full",
        additional_derives: [PartialEq, serde::Serialize, serde::Deserialize],
        pub_export_macro: true,
        export_macro_name: "export_inspector",
    });
}

pub struct Exported<P>(PhantomData<P>);

impl<P: Plugin> Guest for Exported<P> {
    fn optional_imports() -> Vec<Capability> {
        P::OPTIONAL.to_vec()
    }

    fn prepare(settings: String) -> Result<Vec<u8>, String> {
        linked::prepare::<P>(&settings)
    }

    fn inspect(prepared: Vec<u8>, request: Request) -> Result<Vec<Report>, String> {
        linked::inspect::<P>(&prepared, &request, &mut Imports)
    }
}

struct Imports;

impl Host for Imports {
    fn judge(&mut self, question: &str, text: &str) -> Result<f64, Denial> {
        inference::judge(question, text)
    }

    fn embed(&mut self, texts: &[String]) -> Result<Vec<Vec<f32>>, Denial> {
        embeddings::embed(texts)
    }

    fn recall(&mut self, scope: Scope, key: &str) -> Result<Vec<Vec<u8>>, Denial> {
        state::recall(scope, key)
    }

    fn remember(&mut self, scope: Scope, key: &str, value: &[u8]) -> Result<(), Denial> {
        state::remember(scope, key, value)
    }

    fn fetch(&mut self, request: &HttpRequest) -> Result<HttpResponse, Denial> {
        fetch::send(request)
    }
}
