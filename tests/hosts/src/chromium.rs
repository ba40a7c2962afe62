//! The npm package in a page of Chromium.

use anyhow::Result;

use crate::node::start_driver;
use crate::{Deployment, Host, Running};

/// One browser. A driver in Node carries each request into a page.
pub struct Chromium;

impl Host for Chromium {
    fn name(&self) -> &'static str {
        "chromium"
    }

    fn proxies(&self) -> bool {
        false
    }

    fn start(&self, deployments: &[Deployment]) -> Result<Running> {
        start_driver("chromium.js", "npm/browser.js", deployments)
    }
}
