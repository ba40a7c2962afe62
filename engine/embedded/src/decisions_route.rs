//! An optional route on which a proxying host answers with the decision itself.

use safety_stack_engine::{Call, Capabilities, ClientRequest, Decided, Input, Mode, Rejected, RelayCall, SetupError};

use crate::responses::{error_response, json_response};

const VARIABLE: &str = "SAFETY_STACK_DECISIONS_PATH";

/// Serves `POST PATH/check` and `POST PATH/scan`.
pub(crate) struct DecisionsRoute(String);

impl DecisionsRoute {
    pub fn from_variables(variable: &dyn Fn(&str) -> Option<String>) -> Result<Option<Self>, SetupError> {
        match variable(VARIABLE) {
            Some(path) if path.starts_with('/') => Ok(Some(Self(path.trim_end_matches('/').into()))),
            Some(_) => Err(SetupError(format!("{VARIABLE} must start with a slash"))),
            None => Ok(None),
        }
    }

    pub fn mode_of(&self, request: &ClientRequest) -> Option<Mode> {
        match (request.method.as_str(), request.target.strip_prefix(&self.0)?) {
            ("POST", "/check") => Some(Mode::Check),
            ("POST", "/scan") => Some(Mode::Scan),
            _ => None,
        }
    }
}

/// Plain text is one user message. Anything else is a request.
pub(crate) fn input(request: ClientRequest) -> Input {
    let mut headers = request.headers.iter();
    let is_text = headers.any(|(name, value)| name == "content-type" && value.starts_with("text/plain"));
    request.body.map_or(Input::TooLarge, if is_text { Input::Text } else { Input::Request })
}

pub(crate) async fn deliver(capabilities: &impl Capabilities, outcome: &Result<Decided, Rejected>) {
    let response = match outcome {
        Ok(decided) => json_response(200, decided.json.clone()),
        Err(Rejected(cause)) => error_response(503, "service_unavailable", cause),
    };
    capabilities.perform(Call::Relay(RelayCall::Deliver(response))).await;
}
