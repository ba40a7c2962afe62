//! A plugin's capabilities. They do no work: the journal has the answer, or the instance is stopped.

use safety_stack_plugin::{Denial, Host};
use wasmtime::component::{HasSelf, Linker};

use super::bindings::{World, embeddings, fetch, inference, state, types};
use super::instance::StoreData;

type Answered<T> = wasmtime::Result<Result<T, types::Denial>>;

pub fn link(linker: &mut Linker<StoreData>) -> wasmtime::Result<()> {
    World::add_to_linker::<_, HasSelf<_>>(linker, |data| data)
}

impl StoreData {
    fn give<T>(&self, answer: Result<T, Denial>) -> Answered<T> {
        wasmtime::ensure!(!self.journal.has_ended(), "the attempt has ended");
        Ok(answer.map_err(Into::into))
    }
}

impl types::Host for StoreData {}

impl inference::Host for StoreData {
    fn judge(&mut self, question: String, text: String) -> Answered<f64> {
        let answer = self.journal.judge(&question, &text);
        self.give(answer)
    }
}

impl embeddings::Host for StoreData {
    fn embed(&mut self, texts: Vec<String>) -> Answered<Vec<Vec<f32>>> {
        let answer = self.journal.embed(&texts);
        self.give(answer)
    }
}

impl state::Host for StoreData {
    fn recall(&mut self, scope: types::Scope, key: String) -> Answered<Vec<Vec<u8>>> {
        let answer = self.journal.recall(scope.into(), &key);
        self.give(answer)
    }

    fn remember(&mut self, scope: types::Scope, key: String, value: Vec<u8>) -> Answered<()> {
        let answer = self.journal.remember(scope.into(), &key, &value);
        self.give(answer)
    }
}

impl fetch::Host for StoreData {
    fn send(&mut self, request: types::HttpRequest) -> Answered<types::HttpResponse> {
        let answer = self.journal.fetch(&request.into());
        self.give(answer.map(Into::into))
    }
}
