//! Masks on the way to the model, and real values on the way back.

mod links;
mod needles;
mod restorer;
mod vault;

pub(super) use restorer::Restorer;
pub(super) use vault::Vault;
