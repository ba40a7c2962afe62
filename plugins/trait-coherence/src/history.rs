//! What the assistant has said of itself, in this conversation and in earlier ones.

use safety_stack_plugin::{Host, Request, Scope, if_granted};

use crate::claim::{Claim, Ledger, Standing};
use crate::frames::Answer;

const MOST_REMEMBERED_AT_ONCE: usize = 32;

#[derive(Default)]
pub struct History {
    said: Ledger,
    /// Where claims are kept, if anywhere.
    store: Option<(Scope, String)>,
    unsaved: Vec<Claim>,
}

impl History {
    /// Never from the caller's scope: there, one user could lead the assistant into claims that bind it for all.
    pub fn recall(request: &Request, key: String, host: &mut impl Host) -> Result<Self, String> {
        let mut history = Self::default();
        if let Some(scope) = [Scope::User, Scope::Session].into_iter().find(|scope| request.scopes.contains(scope))
            && let Some(values) = if_granted(host.recall(scope, &key))?
        {
            for value in values {
                let claims: Vec<Claim> = postcard::from_bytes(&value).map_err(|_| "its stored claims are damaged")?;
                claims.into_iter().for_each(|claim| history.said.correct(claim));
            }
            history.store = Some((scope, key));
        }
        Ok(history)
    }

    pub fn contradicts(&self, claim: &Claim) -> bool {
        self.said.standing(claim) == Standing::Contradicted
    }

    /// The first word on a subject stands until it is openly corrected, and the persona always does.
    pub fn hear(&mut self, answer: &Answer, declared: &Ledger) {
        for (claim, _) in answer.lasting_claims().filter(|(claim, _)| declared.standing(claim) == Standing::New) {
            let standing = self.said.standing(claim);
            if standing == Standing::New || (standing == Standing::Contradicted && answer.corrects) {
                self.said.correct(*claim);
                if answer.is_latest && self.unsaved.len() < MOST_REMEMBERED_AT_ONCE {
                    self.unsaved.push(*claim);
                }
            }
        }
    }

    pub fn remember(&self, host: &mut impl Host) -> Result<(), String> {
        if let Some((scope, key)) = self.store.as_ref().filter(|_| !self.unsaved.is_empty()) {
            let value = postcard::to_allocvec(&self.unsaved).map_err(|error| error.to_string())?;
            if_granted(host.remember(*scope, key, &value))?;
        }
        Ok(())
    }
}
