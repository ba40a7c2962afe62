//! The guarding proxy as a wasi:http component.
