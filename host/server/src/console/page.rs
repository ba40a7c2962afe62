//! The page's files. They hold nothing of this server's, so they need no key.

use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::response::{IntoResponse, Redirect};
use axum::routing::{any, get};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::{ApiError, Service};

/// Trusted Types with no policy leave a script no way to turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

pub(super) fn routes() -> OpenApiRouter<Service> {
    let unknown = any(async || ApiError::not_found("the console is at /console"));
    OpenApiRouter::default()
        .routes(routes!(console_page))
        .routes(routes!(console_script))
        .routes(routes!(console_styles))
        .routes(routes!(console_icon))
        .route("/console/", get(async || Redirect::temporary("../console")))
        .route("/console/{*rest}", unknown)
}

fn file(media_type: &'static str, content: &'static str) -> impl IntoResponse {
    let policies = [(CONTENT_SECURITY_POLICY, POLICY), (REFERRER_POLICY, "no-referrer")];
    (policies, [("content-type", media_type), ("cross-origin-opener-policy", "same-origin")], content)
}

/// The console, for a browser
#[utoipa::path(get, path = "/console", tag = "console", security(()), responses(
    (status = 200, description = "The page", body = String, content_type = "text/html"),
))]
async fn console_page() -> impl IntoResponse {
    file("text/html; charset=utf-8", include_str!("../../console/index.html"))
}

/// The console's script
#[utoipa::path(get, path = "/console/console.js", tag = "console", security(()), responses(
    (status = 200, description = "The script", body = String, content_type = "text/javascript"),
))]
async fn console_script() -> impl IntoResponse {
    file("text/javascript; charset=utf-8", include_str!("../../console/console.js"))
}

/// The console's styles
#[utoipa::path(get, path = "/console/console.css", tag = "console", security(()), responses(
    (status = 200, description = "The styles", body = String, content_type = "text/css"),
))]
async fn console_styles() -> impl IntoResponse {
    file("text/css; charset=utf-8", include_str!("../../console/console.css"))
}

/// The console's icon
#[utoipa::path(get, path = "/console/icon.svg", tag = "console", security(()), responses(
    (status = 200, description = "The icon", body = String, content_type = "image/svg+xml"),
))]
async fn console_icon() -> impl IntoResponse {
    file("image/svg+xml", include_str!("../../console/icon.svg"))
}
