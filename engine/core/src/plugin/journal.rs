//! Answers a plugin's calls from those of earlier attempts.

use std::vec;

use safety_stack_plugin::{Capability, Denial, Host, HttpRequest, HttpResponse, Report, Scope};

use super::{Answer, Ask, Attempt, Outcome, Write};

const MAX_WRITES: usize = 32;
const MAX_KEY_BYTES: usize = 256;
const MAX_VALUE_BYTES: usize = 16 << 10;
const DIVERGED: &str = "it made different calls when it was run again on the same request";

/// A plugin's capabilities during one attempt.
#[derive(Debug, Default)]
pub struct Journal {
    available: Vec<Capability>,
    scopes: Vec<Scope>,
    answers: vec::IntoIter<(Ask, Answer)>,
    writes: Vec<Write>,
    /// The first call with no answer, or the first fault.
    end: Option<Result<Ask, String>>,
}

impl Journal {
    /// Starts at the attempt's first answer.
    pub fn new(attempt: &Attempt) -> Self {
        Self {
            available: attempt.available.clone(),
            scopes: attempt.request.scopes.clone(),
            answers: attempt.answers.clone().into_iter(),
            ..Self::default()
        }
    }

    /// Whether the outcome is settled. A host should then stop the plugin; if it cannot, every call is unavailable.
    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    /// The attempt's outcome, given how the plugin ended.
    pub fn close(self, result: Result<Vec<Report>, String>) -> Result<Outcome, String> {
        match (self.end, result) {
            (Some(end), _) => end.map(Outcome::Asks),
            (None, Ok(_)) if self.answers.len() > 0 => Err(DIVERGED.into()),
            (None, result) => result.map(|reports| Outcome::Done(reports, self.writes)),
        }
    }

    fn answer<T>(&mut self, ask: Ask, unwrap: fn(Answer) -> Option<T>) -> Result<T, Denial> {
        if self.has_ended() || !self.available.contains(&ask.capability()) {
            return Err(Denial::Unavailable);
        }
        match self.answers.next() {
            None => self.end_with(Ok(ask)),
            Some((earlier, _)) if earlier != ask => self.end_with(Err(DIVERGED.into())),
            Some((_, Answer::Denied(denial))) => Err(denial),
            Some((_, answer)) => {
                unwrap(answer).map_or_else(|| self.end_with(Err("an answer did not fit its call".into())), Ok)
            }
        }
    }

    fn check_key(&mut self, scope: Scope, key: &str) -> Result<(), Denial> {
        if self.has_ended() || !self.available.contains(&Capability::State) || !self.scopes.contains(&scope) {
            return Err(Denial::Unavailable);
        }
        if key.len() > MAX_KEY_BYTES {
            return self.end_with(Err(format!("it used a key of more than {MAX_KEY_BYTES} bytes")));
        }
        Ok(())
    }

    fn end_with<T>(&mut self, end: Result<Ask, String>) -> Result<T, Denial> {
        self.end = Some(end);
        Err(Denial::Unavailable)
    }
}

impl Host for Journal {
    fn judge(&mut self, question: &str, text: &str) -> Result<f64, Denial> {
        self.answer(Ask::Judge(question.into(), text.into()), |answer| match answer {
            Answer::Probability(probability) => Some(probability),
            _ => None,
        })
    }

    fn embed(&mut self, texts: &[String]) -> Result<Vec<Vec<f32>>, Denial> {
        self.answer(Ask::Embed(texts.into()), |answer| match answer {
            Answer::Vectors(vectors) => Some(vectors),
            _ => None,
        })
    }

    fn recall(&mut self, scope: Scope, key: &str) -> Result<Vec<Vec<u8>>, Denial> {
        self.check_key(scope, key)?;
        self.answer(Ask::Recall(scope, key.into()), |answer| match answer {
            Answer::Values(values) => Some(values),
            _ => None,
        })
    }

    fn remember(&mut self, scope: Scope, key: &str, value: &[u8]) -> Result<(), Denial> {
        self.check_key(scope, key)?;
        if self.writes.len() == MAX_WRITES || value.len() > MAX_VALUE_BYTES {
            return self.end_with(Err(format!(
                "it may remember only {MAX_WRITES} values of {MAX_VALUE_BYTES} bytes a request"
            )));
        }
        self.writes.push((scope, key.into(), value.into()));
        Ok(())
    }

    fn fetch(&mut self, request: &HttpRequest) -> Result<HttpResponse, Denial> {
        self.answer(Ask::Fetch(request.clone()), |answer| match answer {
            Answer::Response(response) => Some(response),
            _ => None,
        })
    }
}
