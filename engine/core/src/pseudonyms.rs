//! What stands for a session or a user, in records and in the names of the state's keys.

use crate::SetupError;
use crate::digest::ContentKey;

/// How a session's id appears in the records made with this content key.
pub fn recorded_session(content_key: &[u8], id: &str) -> Result<String, SetupError> {
    Ok(session(&ContentKey::new(content_key)?, id))
}

/// How a user's id appears in the records made with this content key.
pub fn recorded_user(content_key: &[u8], id: &str) -> Result<String, SetupError> {
    Ok(user(&ContentKey::new(content_key)?, id))
}

/// How the names of a session's or a user's keys in the state end, given its id as the records have it.
pub fn state_suffix(content_key: &[u8], recorded: &str) -> Result<String, SetupError> {
    Ok(suffix(&ContentKey::new(content_key)?, recorded))
}

/// Lets an erasure find the keys. It is `@` and a digest.
pub(crate) fn suffix(content_key: &ContentKey, recorded: &str) -> String {
    format!("@{:.32}", content_key.digest("state owner", &[recorded.as_bytes()]))
}

pub(crate) fn session_suffix(content_key: &ContentKey, id: &str) -> String {
    suffix(content_key, &session(content_key, id))
}

pub(crate) fn user(content_key: &ContentKey, id: &str) -> String {
    content_key.digest("user", &[id.as_bytes()])
}

/// An opaque id is kept, so that a reviewer can search for it. Anything else may name a person.
pub(crate) fn session(content_key: &ContentKey, id: &str) -> String {
    let may_be_a_persons_number = id.len() >= 7 && !id.bytes().any(|byte| byte.is_ascii_alphabetic());
    if !may_be_a_persons_number && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:".contains(&byte)) {
        id.into()
    } else {
        format!("hmac/{}", content_key.digest("session", &[id.as_bytes()]))
    }
}
