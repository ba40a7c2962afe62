//! `serve`.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use safety_stack_engine::{Settings, SetupError};
use safety_stack_host::StackBuilder;
use safety_stack_server::{Server, Source, log_to_standard_error};

use crate::output;
use crate::settings::{StackArguments, file_and_variables};

/// Far above what the service's own bounds let it open.
const OPEN_FILES: u64 = 1 << 20;

#[derive(Args)]
pub struct ServeArguments {
    /// Any address but loopback needs API keys [default: 127.0.0.1:8080]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// The provider that the proxy stands in front of
    #[arg(long, value_name = "URL")]
    upstream: Option<String>,
    #[command(flatten)]
    stack: StackArguments,
}

pub fn run(arguments: ServeArguments) -> anyhow::Result<ExitCode> {
    log_to_standard_error();
    // Many systems start at 1,024. If that cannot be raised, the log tells when connections run out.
    let _ = rlimit::increase_nofile_limit(OPEN_FILES);
    let keys = arguments.stack.location.storage()?.keys();
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let server = Server::start(arguments, keys).await?;
        output::print(&format!("Listening on {}\n", server.url()))?;
        server.run().await;
        Ok(ExitCode::SUCCESS)
    });
    // Dropping the stacks writes what is still queued. A reload that is compiling is not worth a longer wait.
    runtime.shutdown_timeout(Duration::from_secs(2));
    outcome
}

impl Source for ServeArguments {
    fn file(&self) -> Option<&Path> {
        self.stack.location.config.as_deref()
    }

    fn read(&self) -> Result<Settings, SetupError> {
        let mut settings = file_and_variables(self.file())?;
        settings.server.extend(self.listen.clone().map(|listen| ("listen".into(), listen.into())));
        settings.proxy.upstream = self.upstream.clone().or(settings.proxy.upstream);
        Ok(settings)
    }

    fn with_profile(&self, settings: Settings, profile: Option<&str>) -> Result<Settings, SetupError> {
        self.stack.lay_flags_over(settings, profile)
    }

    fn builder(&self, settings: Settings) -> StackBuilder {
        self.stack.builder(settings)
    }
}
