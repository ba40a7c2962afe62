//! Who is asking, and under which policy.

use std::sync::Arc;

use axum::extract::{FromRequestParts, MatchedPath};
use axum::http::StatusCode;
use axum::http::request::Parts;
use safety_stack_host::{Scope, Settings, Stack};

use crate::admission::Place;
use crate::generation::Profile;
use crate::keys::Key;
use crate::{ApiError, Service, browser};

/// An authenticated and admitted request.
///
/// On the router's fallback, which is the proxy, only `X-Safety-Stack-Key` is read. Extract
/// `Result<Caller, ApiError>` to give a refusal another shape. The request keeps its place in the
/// queue until its response has been sent and every clone of this is dropped.
#[derive(Clone)]
pub(crate) struct Caller {
    /// Absent on a keyless server.
    key: Option<Arc<Key>>,
    profile: Arc<Profile>,
    stack: Stack,
    pub(crate) place: Arc<Place>,
}

impl Caller {
    /// The stack of the key's profile, with this caller's own state. A reload does not change it.
    pub fn stack(&self) -> &Stack {
        &self.stack
    }

    /// The key's id, which names the owner of state and reviews. Empty on a keyless server.
    pub fn name(&self) -> &str {
        self.key.as_ref().map_or("", |key| &key.stored.id)
    }

    /// The operator's label for the key, which may be empty or shared with another key.
    pub fn label(&self) -> &str {
        self.key.as_ref().map_or("", |key| &key.stored.name)
    }

    /// The settings that [`stack`](Self::stack) was built from.
    pub fn settings(&self) -> &Settings {
        &self.profile.settings
    }

    /// On a keyless server the caller is the operator, who may do all but write records of their own or erase any.
    pub fn has(&self, scope: Scope) -> bool {
        self.key
            .as_ref()
            .map_or(!matches!(scope, Scope::AuditAppend | Scope::AuditErase), |key| key.stored.grants(scope))
    }

    pub fn require(&self, scope: Scope) -> Result<(), ApiError> {
        if self.has(scope) {
            return Ok(());
        }
        let message = format!("this needs an API key with the scope {scope}");
        Err(ApiError::new(StatusCode::FORBIDDEN, "insufficient_scope", message).with_detail("required", scope.as_str()))
    }

    /// Authenticates a request that judges nothing. It takes no place in the queue and has the service's own
    /// profile, so that neither overload nor a broken profile keeps it from being served.
    pub(crate) async fn identify(parts: &Parts, service: &Service) -> Result<Self, ApiError> {
        let (key, place) = Self::authenticate(parts, service).await?;
        Ok(Self::new(key, place.generation.default.clone(), place))
    }

    fn new(key: Option<Arc<Key>>, profile: Arc<Profile>, place: Arc<Place>) -> Self {
        let stack = profile.stack.for_caller(key.as_ref().map_or("", |key| &key.stored.id));
        Self { key, profile, stack, place }
    }

    async fn authenticate(parts: &Parts, service: &Service) -> Result<(Option<Arc<Key>>, Arc<Place>), ApiError> {
        let place =
            parts.extensions.get::<Arc<Place>>().ok_or_else(|| ApiError::internal("the request has no place"))?;
        let is_proxy = place.route.get_or_init(|| parts.extensions.get::<MatchedPath>().cloned()).is_none();
        let key = service.keys().authenticate(&parts.headers, is_proxy).await?;
        match &key {
            Some(key) => place.charge(key)?,
            None => browser::refuse_other_sites(parts)?,
        }
        Ok((key, place.clone()))
    }
}

impl FromRequestParts<Service> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, ApiError> {
        let (key, place) = Self::authenticate(parts, service).await?;
        place.admit()?;
        let profile = match key.as_ref().and_then(|key| key.stored.profile.as_deref()) {
            Some(name) => service.profile(&place.generation, name).await?,
            None => place.generation.default.clone(),
        };
        Ok(Self::new(key, profile, place))
    }
}
