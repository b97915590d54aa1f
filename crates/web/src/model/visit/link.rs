//! A visit as text: `1.` and then zlib in URL-safe base64 for a link, or JSON for a file.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};

use super::Visit;
use crate::format::grouped;

const FORMAT: u32 = 1;
const FILE_KIND: &str = "rdma-lab-share";
/// Browsers take more, but mail and chat programs often do not.
pub(crate) const LONGEST_LINK: usize = 32_000;
/// What an embed's `share` attribute, or a link made by other means, may hold.
const LONGEST_CODE: usize = 1_000_000;
pub(crate) const MOST_BYTES: usize = 8 << 20;

#[derive(Serialize, Deserialize)]
struct File<Contents> {
    format: String,
    version: u32,
    visit: Contents,
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every map has string keys")
}

fn check_version(version: u32) -> Result<(), String> {
    match version {
        FORMAT => Ok(()),
        0 => Err("There is no format 0, so it did not come from RDMA Lab.".into()),
        _ => Err(format!(
            "It was made by a newer RDMA Lab, in format {version}. This one reads format {FORMAT}."
        )),
    }
}

fn too_large() -> String {
    format!("It holds more than the {} MiB that the lab opens.", MOST_BYTES >> 20)
}

impl Visit {
    pub fn to_json(&self) -> String {
        json(self)
    }

    /// What follows `#/share/`. `None` if no lab would open it.
    pub fn to_code(&self) -> Option<String> {
        let json = Some(self.to_json()).filter(|json| json.len() <= MOST_BYTES)?;
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 8);
        Some(format!("{FORMAT}.{}", URL_SAFE_NO_PAD.encode(packed))).filter(|code| code.len() <= LONGEST_CODE)
    }

    pub fn from_code(code: &str) -> Result<Visit, String> {
        const CUT: &str = "It is cut short or damaged. Mail and chat programs do that to long links: ask for \
                           it again, or as a file.";
        if code.len() > LONGEST_CODE {
            return Err(format!("It is longer than {} characters.", grouped(LONGEST_CODE as u64)));
        }
        let (version, data) = code.trim().split_once('.').ok_or(CUT)?;
        check_version(version.parse().or(Err(CUT))?)?;
        // A link at the end of a sentence often takes the full stop with it.
        let data = data.trim_end_matches(['.', ',', ')', '=']);
        let packed = URL_SAFE_NO_PAD.decode(data).or(Err(CUT))?;
        let json = decompress_to_vec_zlib_with_limit(&packed, MOST_BYTES).map_err(|error| {
            if error.status == TINFLStatus::HasMoreOutput { too_large() } else { CUT.into() }
        })?;
        parse(&String::from_utf8_lossy(&json))
    }

    pub fn to_file(&self) -> String {
        json(&File { format: FILE_KIND.into(), version: FORMAT, visit: self })
    }

    pub fn from_file(text: &str) -> Result<Visit, String> {
        if text.len() > MOST_BYTES {
            return Err(too_large());
        }
        let file: File<Box<serde_json::value::RawValue>> = serde_json::from_str(text)
            .ok()
            .filter(|file: &File<_>| file.format == FILE_KIND)
            .ok_or("It is not a file that Share made, or it is cut short.")?;
        check_version(file.version)?;
        parse(file.visit.get())
    }
}

fn parse(json: &str) -> Result<Visit, String> {
    serde_json::from_str(json).map_err(|error| format!("Its contents are damaged: {error}."))
}
