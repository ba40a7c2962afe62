//! A token that lets one call run once: a JWT, under a MAC that is the caller's own.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use hmac::{Hmac, Mac};
use safety_stack_engine::StateCall;
use safety_stack_host::{Stack, now, rfc3339};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use utoipa::ToSchema;

use super::{GateError, ToolVerdict};

const LIFETIME_SECONDS: u32 = 300;
/// It is never read back, so no token can choose its algorithm.
const HEADER: &str = r#"{"alg":"HS256","typ":"JWT"}"#;
/// Unused tokens have a space of their own in the state, where sessions and cached verdicts cannot push them out.
const PURPOSE: &str = "tool tokens";

/// The call that a decision or a token is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Grant {
    /// Names the call's run, for its audit trail and for the run's next call.
    pub run_id: String,
    /// The `id` of the decision and of its audit record.
    pub action_id: String,
    /// An id for the call.
    pub tool_call_id: String,
    /// The tool.
    pub tool_name: String,
    /// `sha256:` and the hash of the arguments, as Python's compact JSON with sorted keys.
    pub args_hash: String,
}

#[derive(Serialize, Deserialize)]
struct Payload {
    #[serde(flatten)]
    grant: Grant,
    iat: u64,
    exp: u64,
}

/// A token, with the call that is about to run. What is left out is not compared.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Presentation {
    /// From the decision.
    pub decision_token: String,
    /// The tool that is about to run.
    pub tool_name: Option<String>,
    /// The hash of the arguments that it is about to get.
    pub args_hash: Option<String>,
}

/// Whether a call may run.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Authorization {
    /// If so, the token has now been used.
    pub authorized: bool,
    /// The outcome, for a person.
    pub message: String,
    /// Why not.
    pub error: Option<TokenFault>,
    /// What was authorized.
    pub claims: Option<Claims>,
}

/// What a good token says.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Claims {
    /// The call.
    #[serde(flatten)]
    pub grant: Grant,
    /// Always `ALLOW`.
    pub decision: ToolVerdict,
    /// In RFC 3339.
    pub issued_at: String,
    /// In RFC 3339.
    pub expires_at: String,
}

/// Why a token authorizes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum TokenFault {
    #[error("This service did not give this token to this key.")]
    InvalidToken,
    #[error("The token has expired. Ask for a new decision.")]
    TokenExpired,
    #[error("The token is for another tool.")]
    ToolMismatch,
    #[error("The token is for other arguments.")]
    ArgsMismatch,
    #[error("The token has been used. Ask for a new decision.")]
    TokenUsed,
}

/// Gives the token and its expiry, in Unix seconds.
pub(super) async fn issue(stack: &Stack, grant: &Grant) -> Result<(String, u64), GateError> {
    let iat = now() as u64;
    let payload = Payload { grant: grant.clone(), iat, exp: iat + u64::from(LIFETIME_SECONDS) };
    // The state lists the unused tokens, so that whatever it loses is refused.
    let unused =
        StateCall::Push { key: grant.action_id.clone(), value: vec![1], keep: 1, lifetime_seconds: LIFETIME_SECONDS };
    stack.state(PURPOSE, unused).await.map_err(unavailable)?;
    Ok((sign(mac(stack)?, &payload).map_err(unavailable)?, payload.exp))
}

/// Checks a token that [`decide`](super::decide) gave this stack's caller, and uses it up. A mismatch leaves it unused.
pub async fn authorize(stack: &Stack, presentation: &Presentation) -> Result<Authorization, GateError> {
    let refuse = |fault: TokenFault| {
        Ok(Authorization { authorized: false, message: fault.to_string(), error: Some(fault), claims: None })
    };
    let Payload { grant, iat, exp } = match open(mac(stack)?, presentation, now() as u64) {
        Ok(payload) => payload,
        Err(fault) => return refuse(fault),
    };
    if stack.state(PURPOSE, StateCall::Take(grant.action_id.clone())).await.map_err(unavailable)?.is_empty() {
        return refuse(TokenFault::TokenUsed);
    }
    let message = match presentation.tool_name.is_some() && presentation.args_hash.is_some() {
        true => "The call may run.",
        false => "The call in the claims may run. Compare its tool and arguments with yours.",
    };
    let [issued_at, expires_at] = [iat, exp].map(|seconds| rfc3339(seconds as f64));
    let claims = Claims { grant, decision: ToolVerdict::Allow, issued_at, expires_at };
    Ok(Authorization { authorized: true, message: message.into(), error: None, claims: Some(claims) })
}

fn sign(mac: Hmac<Sha256>, payload: &Payload) -> serde_json::Result<String> {
    let signed = format!("{}.{}", BASE64.encode(HEADER), BASE64.encode(serde_json::to_vec(payload)?));
    Ok(format!("{signed}.{}", BASE64.encode(mac.chain_update(&signed).finalize().into_bytes())))
}

fn open(mac: Hmac<Sha256>, presentation: &Presentation, now: u64) -> Result<Payload, TokenFault> {
    let verified = || {
        let (signed, signature) = presentation.decision_token.trim().rsplit_once('.')?;
        mac.chain_update(signed).verify_slice(&BASE64.decode(signature).ok()?).ok()?;
        serde_json::from_slice::<Payload>(&BASE64.decode(signed.split_once('.')?.1).ok()?).ok()
    };
    let differs = |given: &Option<String>, granted| given.as_ref().is_some_and(|given| given != granted);
    let payload = verified().ok_or(TokenFault::InvalidToken)?;
    match () {
        () if now >= payload.exp => Err(TokenFault::TokenExpired),
        () if differs(&presentation.tool_name, &payload.grant.tool_name) => Err(TokenFault::ToolMismatch),
        () if differs(&presentation.args_hash, &payload.grant.args_hash) => Err(TokenFault::ArgsMismatch),
        () => Ok(payload),
    }
}

/// A key is derived, so that the token's MAC is plain HS256.
fn mac(stack: &Stack) -> Result<Hmac<Sha256>, GateError> {
    let key = stack.mac(PURPOSE).map_err(unavailable)?.finalize().into_bytes();
    hmac::KeyInit::new_from_slice(&key).map_err(unavailable)
}

fn unavailable(cause: impl std::fmt::Display) -> GateError {
    GateError::Unavailable(format!("tokens cannot be used: {cause}"))
}

#[cfg(test)]
mod tests {
    use hmac::KeyInit;

    use super::*;

    #[test]
    fn a_token_holds_until_its_expiry_and_not_after_any_change() {
        let mac = Hmac::new_from_slice(b"key").unwrap();
        let [run_id, action_id, tool_call_id, tool_name, args_hash] = ["r", "a", "c", "t", "h"].map(String::from);
        let payload =
            Payload { grant: Grant { run_id, action_id, tool_call_id, tool_name, args_hash }, iat: 0, exp: 300 };
        let token = sign(Hmac::clone(&mac), &payload).unwrap();
        let fault = |decision_token, now| {
            open(mac.clone(), &Presentation { decision_token, tool_name: None, args_hash: None }, now).err()
        };
        assert_eq!(fault(token.clone(), 299), None);
        assert_eq!(fault(token.clone(), 300), Some(TokenFault::TokenExpired));
        for at in 0..token.len() {
            let mut changed = token.clone().into_bytes();
            changed[at] ^= 1;
            assert_eq!(fault(String::from_utf8(changed).unwrap(), 0), Some(TokenFault::InvalidToken), "{at}");
        }
    }
}
