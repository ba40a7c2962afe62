//! Converts a plugin's attempts and outcomes between the engine's bindings and its own types.

use safety_stack_engine::plugin::{Answer, Ask, Attempt, Outcome};

use super::bindings::plugin_types as wit;
use crate::plugins::bindings::each;

impl From<wit::Attempt> for Attempt {
    fn from(wit::Attempt { request, available, answers }: wit::Attempt) -> Self {
        let answers = answers.into_iter().map(|(ask, answer)| (ask.into(), answer.into())).collect();
        Self { request: request.into(), available: each(available), answers }
    }
}

impl From<wit::Ask> for Ask {
    fn from(ask: wit::Ask) -> Self {
        match ask {
            wit::Ask::Judge((question, text)) => Self::Judge(question, text),
            wit::Ask::Embed(texts) => Self::Embed(texts),
            wit::Ask::Recall((scope, key)) => Self::Recall(scope.into(), key),
            wit::Ask::Fetch(request) => Self::Fetch(request.into()),
        }
    }
}

impl From<wit::Answer> for Answer {
    fn from(answer: wit::Answer) -> Self {
        match answer {
            wit::Answer::Probability(probability) => Self::Probability(probability),
            wit::Answer::Vectors(vectors) => Self::Vectors(vectors),
            wit::Answer::Values(values) => Self::Values(values),
            wit::Answer::Response(response) => Self::Response(response.into()),
            wit::Answer::Denied(denial) => Self::Denied(denial.into()),
        }
    }
}

impl From<Outcome> for wit::Outcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Asks(Ask::Judge(question, text)) => Self::Asks(wit::Ask::Judge((question, text))),
            Outcome::Asks(Ask::Embed(texts)) => Self::Asks(wit::Ask::Embed(texts)),
            Outcome::Asks(Ask::Recall(scope, key)) => Self::Asks(wit::Ask::Recall((scope.into(), key))),
            Outcome::Asks(Ask::Fetch(request)) => Self::Asks(wit::Ask::Fetch(request.into())),
            Outcome::Done(reports, writes) => {
                let writes = writes.into_iter().map(|(scope, key, value)| (scope.into(), key, value));
                Self::Done((each(reports), writes.collect()))
            }
        }
    }
}
