//! The profile and options that a frontend has saved.
//!
//! They are one record of CBOR, whose fields have names. So a field that a later release adds takes its
//! default, and an earlier release passes over it.

use std::path::Path;

use heaviside::{HostProfile, Options, Translator};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::reading::Scan;

#[derive(Serialize, Deserialize)]
struct Settings {
    profile: HostProfile,
    options: Options,
}

pub(crate) fn encode(translator: &Translator) -> Vec<u8> {
    let (profile, options) = (translator.profile().clone(), translator.options().clone());
    let mut bytes = Vec::new();
    ciborium::into_writer(&Settings { profile, options }, &mut bytes).expect("they are plain data");
    bytes
}

fn decode(bytes: &[u8]) -> std::result::Result<Translator, String> {
    let Settings { profile, options } =
        ciborium::from_reader(bytes).map_err(|error| match error {
            ciborium::de::Error::Semantic(_, reason) => reason,
            _ => "they have another form".into(),
        })?;
    Ok(Translator::new(profile, options))
}

pub(crate) fn read(path: &Path) -> Result<Option<Translator>> {
    let refuse = |reason| Error::Settings(path.to_owned(), reason);
    Scan::only_record(path)?.map(|bytes| decode(&bytes).map_err(refuse)).transpose()
}

#[cfg(test)]
mod tests {
    use ciborium::{Value, cbor};

    use super::*;

    fn decoded(profile: Value) -> std::result::Result<Translator, String> {
        let (settings, mut bytes) = (cbor!({ "profile" => profile, "options" => {} }), Vec::new());
        ciborium::into_writer(&settings.unwrap(), &mut bytes).unwrap();
        decode(&bytes)
    }

    #[test]
    fn a_missing_field_has_its_default_and_an_unknown_one_is_passed_over() {
        let saved = cbor!({ "subgroups" => { "compute_lanes" => 8 }, "later" => [1, 2] });
        let (translator, mut profile) = (decoded(saved.unwrap()).unwrap(), HostProfile::default());
        profile.subgroups.compute_lanes = 8;
        assert_eq!((translator.profile(), translator.options()), (&profile, &Options::default()));
    }

    #[test]
    fn an_unknown_value_is_named() {
        let reason = decoded(cbor!({ "spirv" => "9.9" }).unwrap()).err().unwrap();
        assert!(reason.contains("9.9"), "{reason}");
    }
}
