//! One module for each kind of input.

mod answer;
mod constitution;
mod egress;
mod filter;
mod models;
mod pattern;
mod plugins;
mod proxy;
mod request;
mod settings;
mod transparency;

/// Something to fuzz.
pub struct Target {
    /// Its module's name.
    pub name: &'static str,
    /// Panics if the input breaks a property.
    pub check: fn(&[u8]),
    /// Inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

macro_rules! targets {
    ($($name:ident),*) => { &[$(Target { name: stringify!($name), check: $name::check, seeds: $name::seeds }),*] };
}

/// Every target.
pub const TARGETS: &[Target] =
    targets![answer, constitution, egress, filter, models, pattern, plugins, proxy, request, settings, transparency];
