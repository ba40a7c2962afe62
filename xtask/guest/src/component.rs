//! From a guest's core module to its component.

use std::path::Path;
use std::{fs, io};

use wit_component::ComponentEncoder;

use crate::Error;

/// Writes the component of the core module at `module`, and returns its bytes.
pub fn write_component(module: &Path, file: &Path) -> Result<Vec<u8>, Error> {
    let core = fs::read(module).map_err(Error::at(module))?;
    let component = ComponentEncoder::default().validate(true).module(&core).and_then(|encoder| encoder.encode());
    let component = component.map_err(|error| Error::at(module)(io::Error::other(format!("{error:#}"))))?;
    fs::write(file, &component).map_err(Error::at(file))?;
    Ok(component)
}
