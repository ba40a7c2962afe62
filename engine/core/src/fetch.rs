//! What goes into a fetch and what comes out.

use serde::{Deserialize, Serialize};

use crate::Verdict;

/// What a caller wants sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FetchRequest {
    /// Such as `GET`.
    pub method: String,
    /// An `http` or `https` URL.
    pub url: String,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// It must be UTF-8 text, since nothing leaves unread.
    pub body: Vec<u8>,
    /// Fetches are watched together by session, or by caller if there is none.
    pub session_id: Option<String>,
}

impl FetchRequest {
    /// A `GET` with no headers or session.
    pub fn get(url: impl Into<String>) -> Self {
        Self { method: "GET".into(), url: url.into(), ..Self::default() }
    }
}

/// How far a fetch got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FetchOutcome {
    /// It passed the checks that need no lookup or state. A dry run ends here.
    Permitted,
    /// The policy refused it, and no connection was made.
    Refused,
    /// The lookup, the exchange or the state failed.
    Failed,
    /// The response was flagged or is not text, and is not handed on.
    Withheld,
    /// The response is handed on, whatever its status.
    Delivered,
}

/// The result of a fetch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Fetched {
    /// Also the `id` of its last audit record.
    pub id: String,
    /// How far it got.
    pub outcome: FetchOutcome,
    /// `allow`, `modify` if the response has masks, or `block`.
    pub decision: Verdict,
    /// Why. It quotes nothing from the request or the response.
    pub rationale: String,
    /// The egress and filter rules that fired.
    pub applied_rules: Vec<String>,
    /// With [`FetchOutcome::Delivered`] only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<FetchResponse>,
}

/// A response, as the filter let it through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FetchResponse {
    /// The HTTP status. A redirect is returned like any other.
    pub status: u16,
    /// Names in lower case, and values.
    pub headers: Vec<(String, String)>,
    /// The text.
    pub body: String,
}
