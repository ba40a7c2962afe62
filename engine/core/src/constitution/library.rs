//! The constitutions that are installed: the shipped ones and the operator's.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Constitution, source};
use crate::{Document, SetupError};

const FLOOR: &str = include_str!("../../../../constitutions/uef.yaml");

pub(crate) struct Library {
    /// Parsed on first use, which `scan` never makes.
    floor: OnceCell<Result<Rc<Constitution>, SetupError>>,
    /// Each with the name of its file.
    installed: Vec<(String, Rc<Constitution>)>,
}

impl Library {
    pub(crate) fn new(documents: &[Document]) -> Result<Self, SetupError> {
        let mut library = Self { floor: OnceCell::new(), installed: Vec::new() };
        for Document { name, text } in documents {
            let parsed = source::parse(name, text)?;
            let constitution = match library.find(&parsed.id)? {
                None => Rc::new(parsed),
                Some(known) if known.digest == parsed.digest => known,
                Some(_) => return Err(SetupError(format!("{name}: the id `{}` is taken; choose another", parsed.id))),
            };
            library.installed.push((name.clone(), constitution));
        }
        Ok(library)
    }

    pub(crate) fn floor(&self) -> Result<Rc<Constitution>, SetupError> {
        self.floor.get_or_init(|| source::parse("uef.yaml", FLOOR).map(Rc::new)).clone()
    }

    /// The floor first, so that no file can take over one of its names.
    pub(crate) fn all(&self) -> Result<impl Iterator<Item = Rc<Constitution>>, SetupError> {
        Ok(std::iter::once(self.floor()?).chain(self.installed.iter().map(|(_, found)| Rc::clone(found))))
    }

    /// By id or alias, as a request names it.
    pub(crate) fn find(&self, name: &str) -> Result<Option<Rc<Constitution>>, SetupError> {
        let by_id = self.all()?.find(|known| known.id.eq_ignore_ascii_case(name));
        Ok(by_id.or(self.all()?.find(|known| known.is_named(name))))
    }

    /// By file name too, as the settings name it.
    pub(crate) fn resolve(&self, reference: &str) -> Result<Rc<Constitution>, SetupError> {
        let by_file = self.installed.iter().find(|(file, _)| file == reference).map(|(_, found)| Rc::clone(found));
        by_file
            .or(self.find(reference)?)
            .ok_or_else(|| SetupError(format!("there is no constitution `{reference}`{}", self.hint(reference))))
    }

    /// Adds `constitution` to `active`, with all that it requires.
    pub(crate) fn activate(
        &self,
        constitution: Rc<Constitution>,
        active: &mut Vec<Rc<Constitution>>,
    ) -> Result<(), SetupError> {
        if active.iter().any(|other| other.id == constitution.id) {
            return Ok(());
        }
        active.push(Rc::clone(&constitution));
        for name in &constitution.requires {
            let missing = || SetupError(format!("`{}` requires `{name}`, which is not installed", constitution.id));
            self.activate(self.find(name)?.ok_or_else(missing)?, active)?;
        }
        Ok(())
    }

    pub(crate) fn hint(&self, name: &str) -> String {
        let all: Vec<_> = self.all().into_iter().flatten().collect();
        crate::suggest::hint(name, all.iter().map(|known| known.id.as_str()))
    }

    pub(crate) fn digest(&self, id: &str) -> Option<&str> {
        let floor = self.floor.get().and_then(|floor| floor.as_ref().ok());
        let mut all = floor.into_iter().chain(self.installed.iter().map(|(_, found)| found));
        all.find(|known| known.id == id).map(|known| known.digest.as_str())
    }
}
