//! Finding, or installing, a Rust toolchain that has the wasm target.

use std::env;
use std::iter;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Error, TARGET, cache, conda, process};

/// A standard library fits only the compiler that built it, so conda-forge supplies both.
const CONDA_RUST_VERSION: &str = "1.96";

/// A toolchain that has the wasm target.
pub(crate) struct Toolchain {
    cargo: PathBuf,
    rustc: PathBuf,
    /// Put first on `PATH`, so that cargo finds the matching clippy.
    own_programs: Option<PathBuf>,
    pub(crate) sysroot: PathBuf,
}

impl Toolchain {
    /// Tries the cheapest source first, and installs nothing when a toolchain is already there.
    pub(crate) fn find_or_install() -> Result<Self, Error> {
        if let Ok(toolchain) = Self::current() {
            return Ok(toolchain);
        }
        let entry = cache::Entry::named(&format!("rust-{CONDA_RUST_VERSION}"))?;
        if let Some(Ok(toolchain)) = entry.installed().as_deref().map(Self::in_environment) {
            return Ok(toolchain);
        }
        Self::install_with_rustup(&entry).or_else(|rustup| {
            Self::install_with_conda(&entry)
                .map_err(|conda| Error::NoWasmTarget { rustup: Box::new(rustup), conda: Box::new(conda) })
        })
    }

    /// This toolchain's cargo, bound to its compiler.
    pub(crate) fn cargo(&self) -> Command {
        let mut cargo = Command::new(&self.cargo);
        cargo.env("RUSTC", &self.rustc);
        if let Some(programs) = &self.own_programs {
            let inherited = env::var_os("PATH").unwrap_or_default();
            let folders = iter::once(programs.clone()).chain(env::split_paths(&inherited));
            cargo.env("PATH", env::join_paths(folders).unwrap_or(inherited));
            cargo.env("CARGO", &self.cargo);
        }
        cargo
    }

    fn install_with_rustup(entry: &cache::Entry) -> Result<Self, Error> {
        // Two rustup processes that change one toolchain can corrupt it.
        let _lock = entry.lock()?;
        process::run(Command::new("rustup").args(["target", "add", TARGET]))?;
        Self::current()
    }

    fn install_with_conda(entry: &cache::Entry) -> Result<Self, Error> {
        let compiler = format!("rust={CONDA_RUST_VERSION}");
        let library = format!("rust-std-{TARGET}={CONDA_RUST_VERSION}");
        let prefix = entry.get_or_install(|prefix| conda::create_environment(prefix, &[&compiler, &library]))?;
        Self::in_environment(&prefix)
    }

    fn current() -> Result<Self, Error> {
        let program = |variable, name: &str| env::var_os(variable).unwrap_or(name.into()).into();
        Self::checked(program("CARGO", "cargo"), program("RUSTC", "rustc"), None)
    }

    fn in_environment(prefix: &Path) -> Result<Self, Error> {
        let programs = prefix.join("bin");
        Self::checked(programs.join("cargo"), programs.join("rustc"), Some(programs))
    }

    fn checked(cargo: PathBuf, rustc: PathBuf, own_programs: Option<PathBuf>) -> Result<Self, Error> {
        let output = Command::new(&rustc).args(["--print", "sysroot"]).output().map_err(Error::at(&rustc))?;
        let sysroot = PathBuf::from(String::from_utf8_lossy(&output.stdout).trim());
        let libraries = sysroot.join("lib/rustlib").join(TARGET).join("lib");
        if !libraries.read_dir().is_ok_and(|mut it| it.next().is_some()) {
            return Err(Error::TargetStillMissing(rustc));
        }
        // Named as cargo names it to a build script. Some crates are rebuilt whenever that name changes.
        let in_sysroot = sysroot.join("bin").join(format!("rustc{}", env::consts::EXE_SUFFIX));
        let rustc = if rustc == Path::new("rustc") && in_sysroot.is_file() { in_sysroot } else { rustc };
        Ok(Self { cargo, rustc, own_programs, sysroot })
    }
}
