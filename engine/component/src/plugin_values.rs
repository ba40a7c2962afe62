//! Converts a plugin's attempts and outcomes. The requests and reports in them are the SDK's own types.

use safety_stack_engine::plugin::{Answer, Ask, Attempt, Outcome};

use crate::bindings::safety_stack::engine::plugin_types as wit;

impl From<Attempt> for wit::Attempt {
    fn from(Attempt { request, available, answers }: Attempt) -> Self {
        let answers = answers.into_iter().map(|(ask, answer)| (ask.into(), answer.into())).collect();
        Self { request, available, answers }
    }
}

impl From<Ask> for wit::Ask {
    fn from(ask: Ask) -> Self {
        match ask {
            Ask::Judge(question, text) => Self::Judge((question, text)),
            Ask::Embed(texts) => Self::Embed(texts),
            Ask::Recall(scope, key) => Self::Recall((scope, key)),
            Ask::Fetch(request) => Self::Fetch(request),
        }
    }
}

impl From<Answer> for wit::Answer {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Probability(probability) => Self::Probability(probability),
            Answer::Vectors(vectors) => Self::Vectors(vectors),
            Answer::Values(values) => Self::Values(values),
            Answer::Response(response) => Self::Response(response),
            Answer::Denied(denial) => Self::Denied(denial),
        }
    }
}

impl From<wit::Outcome> for Outcome {
    fn from(outcome: wit::Outcome) -> Self {
        Self::Asks(match outcome {
            wit::Outcome::Done((reports, writes)) => return Self::Done(reports, writes),
            wit::Outcome::Asks(wit::Ask::Judge((question, text))) => Ask::Judge(question, text),
            wit::Outcome::Asks(wit::Ask::Embed(texts)) => Ask::Embed(texts),
            wit::Outcome::Asks(wit::Ask::Recall((scope, key))) => Ask::Recall(scope, key),
            wit::Outcome::Asks(wit::Ask::Fetch(request)) => Ask::Fetch(request),
        })
    }
}
