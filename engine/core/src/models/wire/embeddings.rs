//! Ollama's `/api/embed`, and OpenAI's `/embeddings`.

use safety_stack_scanner::order;
use serde::Deserialize;
use serde_json::json;

use super::ollama::keep_alive;
use super::post;
use crate::ModelCall;
use crate::models::{Failure, ModelTarget};
use crate::settings::Provider;

pub(in crate::models) fn call(target: &ModelTarget, texts: &[String]) -> ModelCall {
    let model = &target.model;
    let call = if target.provider == Provider::Ollama {
        let body = json!({"model": model, "input": texts, "truncate": false, "keep_alive": keep_alive(target)});
        post(target, "/api/embed", body)
    } else {
        post(target, "/embeddings", json!({"model": model, "input": texts, "encoding_format": "float"}))
    };
    ModelCall { tokens: u32::try_from(call.body.len() / 3).unwrap_or(u32::MAX), ..call }
}

#[derive(Deserialize)]
struct Reply {
    /// Ollama's.
    embeddings: Option<Vec<Vec<f32>>>,
    /// OpenAI's, in any order.
    #[serde(default)]
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: usize,
    embedding: Vec<f32>,
}

pub(in crate::models) fn vectors(body: &[u8], count: usize) -> Result<Vec<Vec<f32>>, Failure> {
    let Reply { embeddings, mut data } = serde_json::from_slice(body).map_err(|_| Failure::InvalidVectors)?;
    order::sort_by_key(&mut data, |item| item.index);
    let is_numbered = data.iter().map(|item| item.index).eq(0..data.len());
    let vectors = embeddings.unwrap_or_else(|| data.into_iter().map(|item| item.embedding).collect());
    let width = vectors.first().map_or(0, Vec::len);
    let is_sound = |vector: &Vec<f32>| vector.len() == width && vector.iter().all(|number| number.is_finite());
    let is_valid = is_numbered && vectors.len() == count && width > 0 && vectors.iter().all(is_sound);
    is_valid.then_some(vectors).ok_or(Failure::InvalidVectors)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_sound_vector_for_each_text_counts() {
        let two = |body: &str| vectors(body.as_bytes(), 2).ok();
        let expected = Some(vec![vec![1.0], vec![2.0]]);
        assert_eq!(two(r#"{"embeddings": [[1], [2]]}"#), expected);
        assert_eq!(two(r#"{"data": [{"index": 1, "embedding": [2]}, {"index": 0, "embedding": [1]}]}"#), expected);
        assert_eq!(two(r#"{"data": [{"index": 0, "embedding": [2]}, {"index": 0, "embedding": [1]}]}"#), None);
        for vectors in ["[[1]]", "[[1], [2, 3]]", "[[], []]", "[[1], [1e99]]", "null"] {
            assert_eq!(two(&format!(r#"{{"embeddings": {vectors}}}"#)), None);
        }
    }
}
