//! An operator's constitution: as written, or compiled for hosts that hold no reader of YAML and Markdown.

use crate::constitution::{self, Constitution};
use crate::{SetupError, prebuilt};

/// A constitution file.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Document {
    /// The name by which the settings refer to it.
    pub name: String,
    /// Its content, or what [`compile`](Self::compile) made of that.
    pub text: String,
}

impl Document {
    /// The same constitution, with the same digest, as JSON for [`Engine::from_compiled`](crate::Engine::from_compiled).
    /// One that is compiled already stays as it is.
    pub fn compile(self) -> Result<Self, SetupError> {
        if self.load().is_ok() {
            return Ok(self);
        }
        let text = serde_json::to_string(&self.parse()?).map_err(|error| SetupError(error.to_string()))?;
        Ok(Self { text, ..self })
    }

    pub(crate) fn parse(&self) -> Result<Constitution, SetupError> {
        let floor = prebuilt::floor()?;
        if constitution::digest(&self.text) == floor.digest {
            return Ok(floor);
        }
        constitution::parse(&self.name, &self.text).map_err(SetupError)
    }

    pub(crate) fn load(&self) -> Result<Constitution, SetupError> {
        serde_json::from_slice(self.text.as_bytes())
            .map_err(|error| SetupError(format!("{} is not as `safety-stack bundle` compiles it: {error}", self.name)))
    }
}

#[cfg(test)]
mod tests {
    use super::Document;
    use crate::{Bundle, SHIPPED, Settings};

    fn bundled(documents: Vec<Document>) -> Vec<u8> {
        Bundle { settings: Settings::default(), documents }.to_bytes().unwrap()
    }

    #[test]
    fn a_constitution_is_the_same_out_of_a_bundle() {
        let till = ("till", include_str!("../../constitution/tests/fixtures/till.yaml"));
        for (id, text) in SHIPPED.iter().chain([&till]) {
            let written = Document { name: format!("{id}.yaml"), text: (*text).into() };
            let bytes = bundled(vec![written.clone()]);
            let documents = Bundle::read(&bytes).unwrap().documents;
            assert!(format!("{:?}", documents[0].load().unwrap()) == format!("{:?}", written.parse().unwrap()), "{id}");
            assert!(bundled(documents) == bytes, "{id}");
        }
    }

    #[test]
    fn a_damaged_pattern_is_refused_by_its_files_name() {
        let text = "{meta: {id: a}, rules: [{id: b, text: c, keywords: [zebra]}]}".into();
        let mut compiled = Document { name: "a.yaml".into(), text }.compile().unwrap();
        compiled.text = compiled.text.replace("zebra", "zebra(");
        let error = compiled.load().unwrap_err().0;
        assert!(error.starts_with("a.yaml is not as") && error.contains("unclosed group"), "{error}");
    }
}
