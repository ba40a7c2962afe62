//! The constitutions that a stack can use, for listing them.

use safety_stack_engine::settings::PolicySettings;
use safety_stack_engine::{Document, Inspection, SHIPPED, Settings, SetupError};

use crate::config::read_constitutions;

/// The shipped constitutions and the operator's, the floor first.
#[derive(Clone, Debug)]
pub struct Catalog(Vec<Installed>);

/// One constitution of a [`Catalog`].
#[derive(Clone, Debug)]
pub struct Installed {
    /// What it says.
    pub inspection: Inspection,
    /// `None` if it is shipped.
    pub file: Option<String>,
    /// Whether every request is judged by it. Any other must be named in the request.
    pub is_active: bool,
    /// Whether it records without enforcing.
    pub is_shadow: bool,
}

impl Catalog {
    /// Reads the files that the settings refer to. It needs no engine.
    pub fn read(mut settings: Settings) -> Result<Self, SetupError> {
        let documents = read_constitutions(&mut settings)?;
        Self::new(&settings.policy, &documents)
    }

    pub(crate) fn new(policy: &PolicySettings, documents: &[Document]) -> Result<Self, SetupError> {
        let installed = |file, inspection: Inspection| Installed {
            is_shadow: inspection.is_shadow || policy.shadow.iter().any(|id| id.eq_ignore_ascii_case(&inspection.id)),
            is_active: false,
            inspection,
            file,
        };
        let mut catalog = Self(SHIPPED.iter().map(|(id, text)| installed(None, Inspection::new(id, text))).collect());
        for Document { name, text } in documents {
            let inspection = Inspection::new(name, text);
            if inspection.has_errors() {
                return Err(SetupError(format!(
                    "the constitution {name} cannot be used; `constitution lint` shows why"
                )));
            }
            catalog.0.retain(|known| known.file.is_some() || known.inspection.id != inspection.id);
            catalog.0.push(installed(Some(name.clone()), inspection));
        }

        let mut wanted = [policy.constitutions.as_slice(), &["uef".into()]].concat();
        while let Some(name) = wanted.pop() {
            let by_file = catalog.0.iter().position(|known| known.file.as_ref() == Some(&name));
            let found = by_file.or_else(|| catalog.position(&name)).and_then(|index| catalog.0.get_mut(index));
            let found = found.ok_or_else(|| SetupError(format!("there is no constitution `{name}`")))?;
            if !std::mem::replace(&mut found.is_active, true) {
                wanted.extend_from_slice(&found.inspection.requires);
            }
        }
        Ok(catalog)
    }

    /// Every constitution.
    pub fn all(&self) -> &[Installed] {
        &self.0
    }

    /// By id or alias, as a request names it.
    pub fn find(&self, name: &str) -> Option<&Installed> {
        self.0.get(self.position(name)?)
    }

    fn position(&self, name: &str) -> Option<usize> {
        let (name, inspections) = (name.to_lowercase(), || self.0.iter().map(|known| &known.inspection));
        inspections().position(|it| it.id == name).or_else(|| inspections().position(|it| it.aliases.contains(&name)))
    }
}
