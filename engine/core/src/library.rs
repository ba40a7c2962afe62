//! The constitutions that are installed: the shipped ones and the operator's.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::constitution::Constitution;
use crate::prebuilt::{SHIPPED, no_floor, unpack};
use crate::{Document, SetupError};

/// [`Document::parse`] or [`Document::load`].
pub(crate) type Read = fn(&Document) -> Result<Constitution, SetupError>;

pub(crate) struct Library {
    /// Each is unpacked on first use.
    shipped: Vec<OnceCell<Result<Rc<Constitution>, SetupError>>>,
    /// Each with the name of its file.
    installed: Vec<(String, Rc<Constitution>)>,
}

impl Library {
    /// A file may take the id of any shipped constitution but the floor.
    pub(crate) fn new(documents: &[Document], read: Read) -> Result<Self, SetupError> {
        let mut library = Self { shipped: vec![OnceCell::new(); SHIPPED.len()], installed: Vec::new() };
        for document in documents {
            let (name, parsed, floor) = (&document.name, read(document)?, library.floor()?);
            if parsed.conflicts_with.iter().any(|other| floor.is_named(other)) {
                return Err(SetupError(format!("{name}: it conflicts with the floor, which is always active")));
            }
            let constitution = match library.find_loaded(&parsed.id)? {
                None => Rc::new(parsed),
                Some(known) if known.digest == parsed.digest => known,
                Some(_) => return Err(SetupError(format!("{name}: the id `{}` is taken; choose another", parsed.id))),
            };
            library.installed.push((name.clone(), constitution));
        }
        Ok(library)
    }

    pub(crate) fn floor(&self) -> Result<Rc<Constitution>, SetupError> {
        self.find_shipped("uef")?.ok_or_else(no_floor)
    }

    /// By id or alias, as a request names it.
    pub(crate) fn find(&self, name: &str) -> Result<Option<Rc<Constitution>>, SetupError> {
        match self.find_loaded(name)? {
            Some(found) if found.id.eq_ignore_ascii_case(name) => Ok(Some(found)),
            // An alias cannot take a shipped constitution's place.
            by_alias => Ok(self.find_shipped(name)?.or(by_alias)),
        }
    }

    /// The floor first, so that no file can take over one of its names.
    fn find_loaded(&self, name: &str) -> Result<Option<Rc<Constitution>>, SetupError> {
        let floor = self.floor()?;
        let installed = || self.installed.iter().map(|(_, found)| found);
        let found = Some(&floor).filter(|floor| floor.is_named(name));
        let found = found.or_else(|| installed().find(|known| known.id.eq_ignore_ascii_case(name)));
        Ok(found.or_else(|| installed().find(|known| known.is_named(name))).cloned())
    }

    fn find_shipped(&self, name: &str) -> Result<Option<Rc<Constitution>>, SetupError> {
        let found = SHIPPED.iter().zip(&self.shipped).find(|((id, _), _)| id.eq_ignore_ascii_case(name));
        found.map(|((_, packed), cell)| cell.get_or_init(|| unpack(packed).map(Rc::new)).clone()).transpose()
    }

    /// By file name too, as the settings name it.
    pub(crate) fn resolve(&self, reference: &str) -> Result<Rc<Constitution>, SetupError> {
        let by_file = self.installed.iter().find(|(file, _)| file == reference).map(|(_, found)| Rc::clone(found));
        by_file
            .or(self.find(reference)?)
            .ok_or_else(|| SetupError(format!("there is no constitution `{reference}`{}", self.hint(reference))))
    }

    pub(crate) fn hint(&self, name: &str) -> String {
        let installed = self.installed.iter().map(|(_, known)| known.id.as_str());
        crate::suggest::hint(name, SHIPPED.iter().map(|(id, _)| *id).chain(installed))
    }
}
