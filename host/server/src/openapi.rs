//! The OpenAPI document, generated from the routes and their types.

use axum::Router;
use axum::body::Bytes;
use axum::routing::get;
use utoipa::openapi::path::{Operation, OperationBuilder};
use utoipa::openapi::request_body::RequestBodyBuilder;
use utoipa::openapi::security::{ApiKey, ApiKeyValue, Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, HttpMethod, Info, Object, OpenApi, Ref, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};
use utoipa_axum::router::OpenApiRouter;

use crate::api::json_bytes;
use crate::error::ErrorBody;
use crate::{ApiError, Service};

const PATH: &str = "/openapi.json";
const JSON: &str = "application/json";
/// The proxy is the router's fallback, and its bodies are the providers' own. Each route: whether it can stream.
const PROXIED: [(HttpMethod, &str, &str, bool); 6] = [
    (HttpMethod::Post, "/v1/chat/completions", "OpenAI chat completions, checked both ways", true),
    (HttpMethod::Post, "/v1/responses", "OpenAI Responses, checked both ways", true),
    (HttpMethod::Post, "/v1/responses/input_tokens", "OpenAI's token count, of the checked and masked prompt", false),
    (HttpMethod::Post, "/v1/messages", "Anthropic Messages, checked both ways", true),
    (HttpMethod::Post, "/v1/messages/count_tokens", "Anthropic's token count, of the checked and masked prompt", false),
    (HttpMethod::Get, "/v1/models", "The provider's list of models", false),
];

/// The routes, and one more that describes them all. It needs no key, and says nothing of this server's settings.
pub(crate) fn with_document(routes: OpenApiRouter<Service>) -> Router<Service> {
    let (router, described) = routes.split_for_parts();
    let json = serde_json::to_vec(&complete(described)).map(Bytes::from);
    let json = json.map_err(|_| ApiError::internal("the OpenAPI document cannot be written"));
    router.route(PATH, get(async move || json.map(json_bytes)))
}

fn complete(mut document: OpenApi) -> OpenApi {
    document.info = Info::new("safety-stack", env!("CARGO_PKG_VERSION"));
    document.info.description = Some("Decides whether a prompt, an answer or a tool call may proceed.".into());

    let header = |name| SecurityScheme::ApiKey(ApiKey::Header(ApiKeyValue::new(name)));
    let components = document.components.get_or_insert_default();
    components.schemas.insert(ErrorBody::name().into(), ErrorBody::schema());
    components.add_security_scheme("bearer", SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)));
    components.add_security_scheme("api_key", header("X-API-Key"));
    components.add_security_scheme("own_header", header("X-Safety-Stack-Key"));
    document.security = Some(["bearer", "api_key", "own_header"].map(needs).into());

    let failure = ResponseBuilder::new().description("The request was not served");
    let failure = failure.content(JSON, Content::new(Some(Ref::from_schema_name(ErrorBody::name())))).build();
    for item in document.paths.paths.values_mut() {
        for operation in [&mut item.get, &mut item.post].into_iter().flatten() {
            operation.responses.responses.insert("default".into(), failure.clone().into());
        }
    }

    for (method, path, summary, streams) in PROXIED {
        let operation = proxied(&method, path, summary, streams);
        document.paths.add_path_operation(path, vec![method], operation);
    }
    let itself = OperationBuilder::new().operation_id(Some("openapi")).tag("operation").summary(Some("This document"));
    let itself = itself.security(SecurityRequirement::default()).response("200", any_json("OpenAPI 3.1"));
    document.paths.add_path_operation(PATH, vec![HttpMethod::Get], itself);
    document
}

fn proxied(method: &HttpMethod, path: &str, summary: &str, streams: bool) -> Operation {
    let body = RequestBodyBuilder::new().description(Some("As the provider takes it"));
    let body = (*method == HttpMethod::Post).then(|| body.content(JSON, Content::new(Some(Object::new()))).build());
    let mut answer = any_json("As the provider gives it");
    if streams {
        answer = answer.content("text/event-stream", Content::new(Some(String::schema())));
    }
    OperationBuilder::new()
        .operation_id(Some(path.replace("/v1", "proxy").replace('/', "_")))
        .tag("proxy")
        .summary(Some(summary))
        .description(Some("Needs the scope `proxy`. `Authorization` and `X-API-Key` go to the provider."))
        .security(needs("own_header"))
        .request_body(body)
        .response("200", answer)
        .response("default", any_json("A refusal or a failure, in the provider's shape"))
        .build()
}

fn any_json(description: &str) -> ResponseBuilder {
    ResponseBuilder::new().description(description).content(JSON, Content::new(Some(Object::new())))
}

fn needs(scheme: &str) -> SecurityRequirement {
    SecurityRequirement::new(scheme, Vec::<String>::new())
}
