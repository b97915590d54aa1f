//! The cluster's settings. They hold for every program, so that programs can be compared.

use engine::verbs::{DeviceKind, LinkLayer};
use engine::{Hunt, RunOptions, Timing};
use serde::{Deserialize, Serialize};

/// What messages call the partitions' text. No file can have this name.
pub(super) const PARTITIONS: &str = "<partitions>";

/// The texts are as typed, and may not parse. An empty one means the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    pub link: LinkLayer,
    pub device: DeviceKind,
    pub mtu: Option<u32>,
    /// Kinds of GID, as `rdmalab run --gids` takes them. It counts only on RoCE.
    pub gids: String,
    /// In KiB.
    pub locked_memory: String,
    pub strict_keys: bool,
    /// These three count only on InfiniBand.
    pub partitions: String,
    pub allow_both_pkeys: bool,
    pub lacks_subnet_manager: bool,
    pub is_hostile: bool,
    /// In per cent.
    pub loss: String,
    pub seed: String,
    pub hunt_runs: Option<u32>,
    pub hides_explanations: bool,
}

fn parsed<T: std::str::FromStr>(text: &str, complaint: &str) -> Result<Option<T>, String> {
    let text = Some(text.trim()).filter(|text| !text.is_empty());
    text.map(|text| text.parse().map_err(|_| format!("{complaint}, and not “{text}”. See Settings.")))
        .transpose()
}

impl Settings {
    pub(super) fn apply(&self, options: &mut RunOptions) -> Result<(), String> {
        (options.link, options.device, options.strict_keys) = (self.link, self.device, self.strict_keys);
        options.mtu = self.mtu.map(|bytes| bytes.to_string().parse()).transpose()?;
        let kibibytes: Option<u32> =
            parsed(&self.locked_memory, "The locked-memory limit is a number of KiB")?;
        options.locked_memory = kibibytes.map(|kibibytes| u64::from(kibibytes) << 10);
        if self.link == LinkLayer::Roce {
            let kinds = self.gids.split([',', ' ']).filter(|kind| !kind.is_empty());
            options.gids = kinds.map(str::parse).collect::<Result<_, _>>()?;
        } else {
            options.partitions = (!self.partitions.trim().is_empty()).then(|| PARTITIONS.into());
            options.allow_both_pkeys = self.allow_both_pkeys;
            options.has_subnet_manager = !self.lacks_subnet_manager;
        }
        options.timing = if self.is_hostile { Timing::Hostile } else { Timing::Kind };
        options.seed = parsed(&self.seed, "The seed is a whole number")?.unwrap_or(0);
        let loss: f64 =
            parsed(self.loss.trim().trim_end_matches('%'), "Loss is a percentage")?.unwrap_or(0.0);
        if !(0.0..=100.0).contains(&loss) {
            return Err(format!("Loss is from 0 to 100%, and not {}. See Settings.", self.loss));
        }
        options.loss = loss / 100.0;
        Ok(())
    }

    pub fn hunt_runs(&self) -> u32 {
        self.hunt_runs.unwrap_or(Hunt::USUAL_RUNS)
    }

    /// Whether a run is the same under both.
    pub(super) fn runs_like(&self, other: &Settings) -> bool {
        let Settings { hunt_runs, hides_explanations, .. } = *other;
        Settings { hunt_runs, hides_explanations, ..self.clone() } == *other
    }

    /// A few words on each that is in force and is not the default.
    pub fn departures(&self) -> Vec<String> {
        let is_roce = self.link == LinkLayer::Roce;
        let is_set = |text: &str| !text.trim().is_empty();
        let loss = self.loss.trim().trim_end_matches('%');
        let all = [
            (is_roce, "RoCE".to_owned()),
            (self.device != DeviceKind::default(), self.device.to_string()),
            (self.mtu.is_some(), format!("MTU {}", self.mtu.unwrap_or(0))),
            (is_roce && is_set(&self.gids), "own GID table".into()),
            (is_set(&self.locked_memory), format!("{} KiB lockable", self.locked_memory)),
            (self.strict_keys, "strict keys".into()),
            (!is_roce && is_set(&self.partitions), "partitions".into()),
            (!is_roce && self.lacks_subnet_manager, "no subnet manager".into()),
            (self.is_hostile, "hostile timing".into()),
            (is_set(loss) && loss.parse() != Ok(0.0), format!("{loss}% loss")),
            (self.hides_explanations, "explanations hidden".into()),
        ];
        all.into_iter().filter_map(|(holds, words)| holds.then_some(words)).collect()
    }
}
