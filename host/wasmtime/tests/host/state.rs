use std::sync::Arc;

use safety_stack_host::Settings;

use crate::mock_server::{MockServer, response, verdict};
use crate::support::{check, in_memory};

#[tokio::test]
async fn cached_verdicts_are_private_to_their_caller() {
    let mut settings = Settings::default();
    settings.guardian.url = MockServer::ollama(|_| response(200, &verdict(false))).url;
    let stack = in_memory(settings, &Arc::default()).build().unwrap();
    for (caller, cached) in [("ana", false), ("ana", true), ("bo", false)] {
        let models = check(stack.for_caller(caller), "Hello").await.models;
        assert!(!models.is_empty() && models.iter().all(|model| model.cached == cached), "{caller}: {models:?}");
    }
}
