//! Starts the engine from the component's variables and its bundle.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

use safety_stack_embedded::engine::{Bundle, SetupError};
use safety_stack_embedded::{Host, Keeps, Runtime, SHIPPED_PLUGINS};
use wasip2::cli::environment::get_environment;
use wasip2::clocks::wall_clock;
use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{DescriptorFlags, ErrorCode, OpenFlags, PathFlags};
use wasip2::random::random::get_random_bytes;

const BUNDLE_VARIABLE: &str = "SAFETY_STACK_BUNDLE";
const USUAL_BUNDLE: &str = "/bundle.json";
const READ_BYTES: u64 = 1 << 16;

/// An instance that is given several requests starts only once.
pub fn runtime() -> Result<Runtime, SetupError> {
    thread_local!(static RUNTIME: LazyCell<Result<Runtime, SetupError>> = LazyCell::new(start));
    RUNTIME.with(|runtime| Result::clone(runtime))
}

fn start() -> Result<Runtime, SetupError> {
    let variables = BTreeMap::from_iter(get_environment());
    let path = variables.get(BUNDLE_VARIABLE).map_or(USUAL_BUNDLE, String::as_str);
    let unreadable = |cause| SetupError(format!("cannot read the bundle {path} ({BUNDLE_VARIABLE}): {cause}"));
    let bundle = Bundle::read(&read_file(Path::new(path)).map_err(unreadable)?)?;
    let seed = get_random_bytes(32).try_into().map_err(|_| SetupError("the runtime gives no random bytes".into()))?;
    let variable = &|name: &str| variables.get(name).cloned();
    Runtime::new(
        bundle,
        Host { name: "wasi-http", variable, now, seed, plugins: SHIPPED_PLUGINS, keeps: Keeps::default() },
    )
}

fn read_file(path: &Path) -> Result<Vec<u8>, &'static str> {
    let root = Path::new("/");
    let path = root.join(path);
    let holders = get_directories()
        .into_iter()
        .filter_map(|(folder, name)| Some((folder, path.strip_prefix(root.join(name)).ok()?.to_str()?)));
    let (folder, name) = holders.min_by_key(|(_, name)| name.len()).ok_or("no folder that holds it is mounted")?;
    let cause = |code: ErrorCode| if code == ErrorCode::NoEntry { "there is no such file" } else { code.name() };
    let file =
        folder.open_at(PathFlags::SYMLINK_FOLLOW, name, OpenFlags::empty(), DescriptorFlags::READ).map_err(cause)?;
    let mut content = Vec::new();
    loop {
        let (bytes, is_last) = file.read(READ_BYTES, content.len() as u64).map_err(cause)?;
        content.extend(bytes);
        if is_last {
            return Ok(content);
        }
    }
}

fn now() -> f64 {
    let time = wall_clock::now();
    time.seconds as f64 + f64::from(time.nanoseconds) / 1e9
}
