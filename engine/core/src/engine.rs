//! The engine: validated settings, and the policies compiled from them.

use std::cell::{OnceCell, RefCell, RefMut};
use std::collections::VecDeque;
use std::rc::Rc;

use safety_stack_filter::Kind;

use crate::constitution::{Constitution, Library};
use crate::conversation::CueReader;
use crate::digest::{ContentKey, sha256};
use crate::models::{ModelTarget, model_layers};
use crate::policy::Policy;
use crate::request::{Refusal, quoted};
use crate::settings::PolicySettings;
use crate::suggest::hint;
use crate::{Backend, Capabilities, Decided, Job, ModelLayer, ReasonCode, Rejected, Settings, Setup, SetupError};

/// Requests choose their constitutions, so the number of compiled sets needs a bound.
const MAX_POLICIES: usize = 16;

/// Judges requests under one set of settings.
pub struct Engine {
    pub(crate) settings: Settings,
    pub(crate) settings_digest: String,
    pub(crate) digest: String,
    pub(crate) content_key: ContentKey,
    pub(crate) library: Library,
    targets: Vec<ModelTarget>,
    /// Built for the first request with a history.
    cue_reader: OnceCell<Result<RefCell<CueReader>, SetupError>>,
    /// The most recently used first.
    policies: RefCell<VecDeque<Rc<Policy>>>,
}

impl Engine {
    /// Checks everything that the operator wrote, the production locks included.
    pub fn new(setup: Setup) -> Result<Self, SetupError> {
        let mut settings = setup.settings;
        settings.lock()?;
        check_names(&settings, &setup.plugins)?;
        let settings_json = serde_json::to_vec(&settings).map_err(|error| SetupError(error.to_string()))?;
        let engine = Self {
            targets: model_layers(&settings)?,
            settings,
            settings_digest: sha256(&[&settings_json]),
            digest: setup.engine_digest,
            content_key: ContentKey::new(&setup.content_key)?,
            library: Library::new(&setup.documents)?,
            cue_reader: OnceCell::new(),
            policies: RefCell::default(),
        };
        engine.check_patterns()?;
        Ok(engine)
    }

    /// Where the host must send model calls.
    pub fn backends(&self) -> impl Iterator<Item = &Backend> {
        self.targets.iter().map(|target| &target.backend)
    }

    /// Judges one job. Every failure but that of a strict audit ends in a decision.
    pub async fn evaluate(&self, capabilities: &impl Capabilities, job: Job) -> Result<Decided, Rejected> {
        crate::pipeline::evaluate(self, capabilities, job).await
    }

    pub(crate) fn target(&self, layer: ModelLayer) -> Option<&ModelTarget> {
        self.targets.iter().find(|target| target.backend.layer == layer)
    }

    /// The floor and the operator's constitutions, plus those that a request adds.
    pub(crate) fn policy_with(&self, requested: &[&str]) -> Result<Rc<Policy>, Refusal> {
        let mut active = self.configured().map_err(broken)?;
        for name in requested {
            let unknown = || {
                Refusal::invalid(format!(
                    "The constitution {} is not installed{}",
                    quoted(name),
                    self.library.hint(name)
                ))
            };
            let added = self.library.find(name).map_err(broken)?.ok_or_else(unknown)?;
            self.library.activate(added, &mut active).map_err(broken)?;
        }
        self.policy(active).map_err(broken)
    }

    pub(crate) fn cue_reader(&self) -> Result<RefMut<'_, CueReader>, Refusal> {
        let reader = self.cue_reader.get_or_init(|| CueReader::new().map(RefCell::new));
        reader.as_ref().map(RefCell::borrow_mut).map_err(|error| broken(error.clone()))
    }

    pub(crate) fn filter_alone(&self) -> Result<Rc<Policy>, Refusal> {
        self.policy(Vec::new()).map_err(broken)
    }

    fn configured(&self) -> Result<Vec<Rc<Constitution>>, SetupError> {
        let mut active = vec![self.library.floor()?];
        for reference in &self.settings.policy.constitutions {
            self.library.activate(self.library.resolve(reference)?, &mut active)?;
        }
        Ok(active)
    }

    fn policy(&self, active: Vec<Rc<Constitution>>) -> Result<Rc<Policy>, SetupError> {
        let mut policies = self.policies.borrow_mut();
        let ids = |constitutions: &[Rc<Constitution>]| constitutions.iter().map(Rc::as_ptr).collect::<Vec<_>>();
        let wanted = ids(&active);
        let known = policies.iter().position(|policy| ids(&policy.constitutions) == wanted);
        let policy = match known.and_then(|index| policies.remove(index)) {
            Some(policy) => policy,
            None => Rc::new(Policy::new(active, &self.settings.policy)?),
        };
        policies.push_front(Rc::clone(&policy));
        policies.truncate(MAX_POLICIES);
        Ok(policy)
    }

    /// Compiles the operator's patterns now, so that a mistake stops the start and not a request.
    fn check_patterns(&self) -> Result<(), SetupError> {
        let Settings { policy, install, .. } = &self.settings;
        if !policy.constitutions.is_empty() || !policy.patterns.is_empty() || !policy.exceptions.is_empty() {
            self.policy(self.configured()?)?;
        }
        let mut installed = Vec::new();
        for reference in install {
            self.library.activate(self.library.resolve(reference)?, &mut installed)?;
        }
        if !installed.is_empty() {
            Policy::new(installed, &PolicySettings::default())?;
        }
        Ok(())
    }
}

fn broken(error: SetupError) -> Refusal {
    Refusal { code: ReasonCode::EngineFailure, message: format!("The policy could not be compiled: {error}.") }
}

fn check_names(settings: &Settings, loaded_plugins: &[String]) -> Result<(), SetupError> {
    let policy = &settings.policy;
    if let Some(name) = policy.plugins.iter().find(|name| !loaded_plugins.contains(name)) {
        let hint = hint(name, loaded_plugins.iter().map(String::as_str));
        return Err(SetupError(format!("there is no plugin `{name}`{hint}")));
    }
    let data_rules = || {
        safety_stack_filter::rules()
            .iter()
            .filter(|rule| matches!(rule.kind, Kind::Pii | Kind::Secret))
            .map(|rule| rule.id)
    };
    if let Some(entry) = policy.actions.iter().find(|entry| !data_rules().any(|id| entry.covers(id))) {
        let hint = hint(&entry.rule, data_rules());
        return Err(SetupError(format!("`{}` in `actions` is no rule for personal data or secrets{hint}", entry.rule)));
    }
    let own_ids: Vec<_> = policy.patterns.iter().map(|own| format!("custom.{}", own.id)).collect();
    let ids = || safety_stack_filter::rules().iter().map(|rule| rule.id).chain(own_ids.iter().map(String::as_str));
    if let Some(entry) = policy.exceptions.iter().find(|entry| !ids().any(|id| id.eq_ignore_ascii_case(&entry.rule))) {
        return Err(SetupError(format!(
            "`{}` in `exceptions` must be the whole id of a filter rule or of one of your patterns{}",
            entry.rule,
            hint(&entry.rule, ids())
        )));
    }
    let is_id =
        |id: &str| (1..=40).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if let Some(own) = policy.patterns.iter().find(|own| !is_id(&own.id)) {
        return Err(SetupError(format!("the pattern id `{}` must be 1 to 40 letters, digits or `_`", own.id)));
    }
    Ok(())
}
