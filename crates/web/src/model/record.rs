//! Work as it is stored: JSON that says which format it has.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq)]
pub(crate) enum Unreadable {
    Damaged,
    Newer,
}

#[derive(Serialize, Deserialize)]
struct Envelope<Work> {
    version: u32,
    work: Work,
}

pub(crate) trait Record: Clone + Default + PartialEq + Serialize + DeserializeOwned + 'static {
    const FORMAT: u32;

    /// Gains what `other` has and it lacks. False if the two cannot be joined.
    fn absorb(&mut self, _other: Self) -> bool {
        false
    }

    fn parse(text: &str) -> Result<Self, Unreadable> {
        check_format(text, Self::FORMAT)?;
        serde_json::from_str(text).map(|record: Envelope<Self>| record.work).or(Err(Unreadable::Damaged))
    }

    fn to_json(&self) -> String {
        serde_json::to_string(&Envelope { version: Self::FORMAT, work: self })
            .expect("every map has string keys")
    }
}

fn check_format(text: &str, format: u32) -> Result<(), Unreadable> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    match serde_json::from_str::<Header>(text).map(|header| header.version) {
        Ok(version) if version == format => Ok(()),
        Ok(version) if version > format => Err(Unreadable::Newer),
        _ => Err(Unreadable::Damaged),
    }
}
