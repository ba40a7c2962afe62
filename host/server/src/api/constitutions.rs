//! The constitutions of the caller's profile, in words. Their patterns and tests are not shown.

use axum::Json;
use axum::http::header::{ACCEPT, USER_AGENT, VARY};
use axum::http::{HeaderMap, HeaderName};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use safety_stack_host::{Catalog, Installed, Scope};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::input::Id;
use crate::{ApiError, Caller, Service};

/// Clients know the floor by this path, which is one of its aliases.
const FLOOR_PATH: &str = "Recommended/UEF.md";
/// It asks for plain text but parses JSON, and given plain text it silently puts a line of its own in the floor's place.
const PARSES_ONLY_JSON: &str = "@creedspace/mcp-server/1.1.4";

pub(super) fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(list_constitutions))
        .routes(routes!(show_constitution))
        .routes(routes!(constitution_content))
        .route("/api/v1/constitutions/{id}/{file}", get(show_constitution))
        .route("/api/v1/constitutions/{id}/{file}/content", get(constitution_content))
        .routes(routes!(merged_constitution))
}

#[derive(Serialize, ToSchema)]
struct Directories {
    /// `shipped` and `installed`.
    directories: Vec<Directory>,
}

#[derive(Serialize, ToSchema)]
struct Directory {
    name: &'static str,
    constitutions: Vec<Constitution>,
}

#[derive(Serialize, ToSchema)]
struct Constitution {
    /// The name for a request's `constitutions`.
    id: String,
    /// Another such name.
    #[serde(rename = "relativePath")]
    relative_path: String,
    /// Its title.
    name: String,
    title: String,
    description: String,
    /// Whether every request of this key is judged by it.
    active: bool,
    /// Whether it records without enforcing.
    shadow: bool,
    rule_count: usize,
    /// Its rules, as Markdown. Absent from the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct MergedView {
    constitution: Merged,
    constitutions: Vec<Constitution>,
}

#[derive(Serialize, ToSchema)]
struct Merged {
    /// Markdown.
    content: String,
    rule_count: usize,
}

/// List the constitutions
///
/// Needs the scope `constitutions:read`.
#[utoipa::path(get, path = "/api/v1/constitutions", tag = "constitutions", responses(
    (status = 200, description = "All that a request may name", body = Directories),
))]
async fn list_constitutions(caller: Caller) -> Result<Json<Directories>, ApiError> {
    let directories = with_catalog(&caller, |catalog| {
        [("shipped", false), ("installed", true)].map(|(name, has_file)| {
            let listed = catalog.all().iter().filter(|installed| installed.file.is_some() == has_file);
            Directory { name, constitutions: listed.map(|it| Constitution { content: None, ..shown(it) }).collect() }
        })
    });
    Ok(Json(Directories { directories: directories.await?.into() }))
}

/// Show one constitution
///
/// Needs the scope `constitutions:read`.
#[utoipa::path(get, path = "/api/v1/constitutions/{id}", tag = "constitutions",
    params(("id" = String, Path, description = "An id or an alias")),
    responses((status = 200, description = "The constitution", body = Constitution)),
)]
async fn show_constitution(caller: Caller, Id(name): Id) -> Result<Json<Constitution>, ApiError> {
    let found = with_catalog(&caller, move |catalog| catalog.find(&name).map(shown)).await?;
    found.map(Json).ok_or_else(|| ApiError::not_found("no constitution has this name"))
}

/// Read one constitution's rules
///
/// Needs the scope `constitutions:read`.
#[utoipa::path(get, path = "/api/v1/constitutions/{id}/content", tag = "constitutions",
    params(("id" = String, Path, description = "An id or an alias, such as `Recommended/UEF.md`")),
    responses((status = 200, description = "Markdown, in a JSON string if `Accept` asks for that",
        content((String = "text/plain"), (String = "application/json")))),
)]
async fn constitution_content(caller: Caller, id: Id, headers: HeaderMap) -> Result<Response, ApiError> {
    let content = show_constitution(caller, id).await?.0.content.unwrap_or_default();
    let header = |name: HeaderName| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let accepted = header(ACCEPT).to_ascii_lowercase();
    let wants_json = accepted.contains("application/json") && !accepted.contains("text/plain");
    let vary = [(VARY, "Accept, User-Agent")];
    Ok(match wants_json || header(USER_AGENT) == PARSES_ONLY_JSON {
        true => (vary, Json(content)).into_response(),
        false => (vary, content).into_response(),
    })
}

/// Read all the rules that are enforced for this key
///
/// Needs the scope `constitutions:read`.
#[utoipa::path(get, path = "/api/v1/mcp/constitution", tag = "constitutions", responses(
    (status = 200, description = "The active constitutions that are not in shadow", body = MergedView),
))]
async fn merged_constitution(caller: Caller) -> Result<Json<MergedView>, ApiError> {
    let enforced =
        |catalog: &Catalog| catalog.all().iter().filter(|it| it.is_active && !it.is_shadow).map(shown).collect();
    let constitutions: Vec<_> = with_catalog(&caller, enforced).await?;
    let content = Vec::from_iter(constitutions.iter().filter_map(|it| it.content.as_deref())).join("\n");
    let rule_count = constitutions.iter().map(|it| it.rule_count).sum();
    Ok(Json(MergedView { constitution: Merged { content, rule_count }, constitutions }))
}

async fn with_catalog<T: Send + 'static>(
    caller: &Caller,
    read: impl FnOnce(&Catalog) -> T + Send + 'static,
) -> Result<T, ApiError> {
    caller.require(Scope::ConstitutionsRead)?;
    let stack = caller.stack().clone();
    let read = tokio::task::spawn_blocking(move || stack.catalog().map(read).ok()).await;
    read.ok().flatten().ok_or_else(|| ApiError::internal("the constitutions cannot be listed"))
}

fn shown(Installed { inspection, is_active, is_shadow, .. }: &Installed) -> Constitution {
    let id = &inspection.id;
    let title = inspection.title.as_ref().unwrap_or(id);
    let rules: String = inspection.norms.iter().map(|norm| format!("- **{}**: {}\n", norm.id, norm.text)).collect();
    let parts = [Some(format!("# {title}")), inspection.description.clone(), Some(rules)];
    Constitution {
        id: id.clone(),
        relative_path: if id == "uef" { FLOOR_PATH } else { id }.into(),
        name: title.clone(),
        title: title.clone(),
        description: inspection.description.clone().unwrap_or_default(),
        active: *is_active,
        shadow: *is_shadow,
        rule_count: inspection.norms.len(),
        content: Some(Vec::from_iter(parts.into_iter().flatten()).join("\n\n")),
    }
}
