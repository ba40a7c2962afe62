//! The engine: validated settings, and the policies compiled from them.

use std::cell::{OnceCell, RefCell, RefMut};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use crate::constitution::Constitution;
use crate::conversation::CueReader;
use crate::destinations::Destinations;
use crate::digest::{ContentKey, sha256};
use crate::gather::Gather;
use crate::influence::Softener;
use crate::library::{Library, Read};
use crate::models::{Client, ModelTarget, embedding_layer, model_layers};
use crate::policy::{Member, Policy, Sponsor, check_constitution_names};
use crate::request::{Refusal, quoted};
use crate::settings::check_names;
use crate::{Backend, Document, ModelLayer, ReasonCode, Settings, Setup, SetupError};

/// Requests choose their constitutions, so the number of compiled sets needs a bound.
const MAX_POLICIES: usize = 16;

/// Judges requests under one set of settings.
pub struct Engine {
    pub(crate) settings: Settings,
    pub(crate) settings_digest: String,
    pub(crate) digest: String,
    pub(crate) plugin_digests: BTreeMap<String, String>,
    pub(crate) content_key: ContentKey,
    pub(crate) library: Library,
    pub(crate) destinations: Destinations,
    targets: Vec<ModelTarget>,
    /// Built for the first request with a history.
    cue_reader: OnceCell<Result<RefCell<CueReader>, SetupError>>,
    /// The most recently used first.
    policies: RefCell<VecDeque<(Vec<Member>, Rc<Policy>)>>,
    /// Built for the first answer that has an influence scope.
    softener: OnceCell<Result<RefCell<Softener>, SetupError>>,
    /// The floor and the operator's constitutions, which `scan` never needs.
    configured: OnceCell<Result<Vec<Member>, SetupError>>,
}

impl Engine {
    /// Checks everything that the operator wrote, the production locks included.
    pub fn new(setup: Setup) -> Result<Self, SetupError> {
        Self::reading(setup, Document::parse)
    }

    /// The same, for documents that are [compiled](Document::compile), as a bundle's are.
    pub fn from_compiled(setup: Setup) -> Result<Self, SetupError> {
        Self::reading(setup, Document::load)
    }

    fn reading(setup: Setup, read: Read) -> Result<Self, SetupError> {
        let mut settings = setup.settings;
        settings.lock()?;
        settings.gather_plugins()?;
        settings.proxy.check()?;
        check_names(&settings, &Vec::from_iter(setup.plugins.iter().map(|(name, _)| name.clone())))?;
        for (name, digest) in &setup.plugins {
            settings.plugins.get(name).map_or(Ok(()), |plugin| plugin.check_pin(name, digest))?;
        }
        let settings_json = serde_json::to_vec(&settings).map_err(|error| SetupError(error.to_string()))?;
        let engine = Self {
            destinations: Destinations::new(&settings.egress, &setup.public_suffixes)?,
            targets: model_layers(&settings)?.into_iter().chain(embedding_layer(&settings)?).collect(),
            settings,
            settings_digest: sha256(&[&settings_json]),
            digest: setup.engine_digest,
            plugin_digests: setup.plugins.into_iter().gather(),
            content_key: ContentKey::new(&setup.content_key)?,
            library: Library::new(&setup.documents, read)?,
            cue_reader: OnceCell::new(),
            policies: RefCell::default(),
            softener: OnceCell::new(),
            configured: OnceCell::new(),
        };
        engine.check_policy()?;
        Ok(engine)
    }

    /// Where the host must send model calls.
    pub fn backends(&self) -> impl Iterator<Item = &Backend> {
        self.targets.iter().map(|target| &target.backend)
    }

    /// The layer's first server. A prompt that fits it fits them all.
    pub(crate) fn target(&self, layer: ModelLayer) -> Option<&ModelTarget> {
        self.targets.iter().find(|target| target.layer == layer)
    }

    /// Asks the layer whose first server is `target`.
    pub(crate) fn client<'a, C>(
        &'a self,
        capabilities: &'a C,
        target: &'a ModelTarget,
        policy_digest: &'a str,
    ) -> Client<'a, C> {
        let (settings, content_key, targets) = (&self.settings.models, &self.content_key, self.targets.as_slice());
        Client { settings, content_key, targets, capabilities, target, policy_digest }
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
            self.activate(added, Sponsor::Request, &mut active).map_err(broken)?;
        }
        self.policy(active).map_err(broken)
    }

    pub(crate) fn cue_reader(&self) -> Result<RefMut<'_, CueReader>, Refusal> {
        let reader = self.cue_reader.get_or_init(|| CueReader::new().map(RefCell::new));
        reader.as_ref().map(RefCell::borrow_mut).map_err(|error| broken(error.clone()))
    }

    pub(crate) fn softener(&self) -> Result<RefMut<'_, Softener>, Refusal> {
        let softener = self.softener.get_or_init(|| Softener::new().map(RefCell::new));
        softener.as_ref().map(RefCell::borrow_mut).map_err(|error| broken(error.clone()))
    }

    pub(crate) fn filter_alone(&self) -> Result<Rc<Policy>, Refusal> {
        self.policy(Vec::new()).map_err(broken)
    }

    fn configured(&self) -> Result<Vec<Member>, SetupError> {
        let members = self.configured.get_or_init(|| {
            let mut active = Vec::new();
            self.activate(self.library.floor()?, Sponsor::Floor, &mut active)?;
            for reference in &self.settings.policy.constitutions {
                self.activate(self.library.resolve(reference)?, Sponsor::Operator, &mut active)?;
            }
            Ok(active)
        });
        members.clone()
    }

    fn activate(
        &self,
        constitution: Rc<Constitution>,
        sponsor: Sponsor,
        active: &mut Vec<Member>,
    ) -> Result<(), SetupError> {
        Member { constitution, sponsor, is_shadow: false }.join(active, &self.library, &self.settings.policy)
    }

    fn policy(&self, active: Vec<Member>) -> Result<Rc<Policy>, SetupError> {
        let mut policies = self.policies.borrow_mut();
        let known = policies.iter().position(|(members, _)| *members == active);
        let policy = match known.and_then(|index| policies.remove(index)) {
            Some((_, policy)) => policy,
            None => Rc::new(Policy::new(&active, &self.settings.policy)?),
        };
        policies.push_front((active, Rc::clone(&policy)));
        policies.truncate(MAX_POLICIES);
        Ok(policy)
    }

    /// Compiles what the operator wrote now, so that a mistake stops the start and not a request.
    fn check_policy(&self) -> Result<(), SetupError> {
        let Settings { policy, install, .. } = &self.settings;
        check_constitution_names(policy, &self.library)?;
        if !policy.constitutions.is_empty() || !policy.patterns.is_empty() || !policy.exceptions.is_empty() {
            self.policy(self.configured()?)?;
        }
        install.iter().try_for_each(|reference| {
            self.activate(self.library.resolve(reference)?, Sponsor::Request, &mut Vec::new())
        })
    }
}

fn broken(error: SetupError) -> Refusal {
    Refusal { code: ReasonCode::EngineFailure, message: format!("The policy could not be compiled: {error}.") }
}
