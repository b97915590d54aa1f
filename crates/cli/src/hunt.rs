//! `rdmalab hunt`

use engine::{Hunt, HuntReport};

use crate::check::status_of;
use crate::disk::Disk;
use crate::output::say;
use crate::run::{Programs, options_for};

#[derive(clap::Args)]
pub struct Request {
    #[command(flatten)]
    programs: Programs,
    /// The most runs to try
    #[arg(long, value_name = "COUNT", default_value_t = Hunt::USUAL_RUNS)]
    runs: u32,
    #[arg(long)]
    json: bool,
}

pub fn hunt(request: Request) -> Result<u8, String> {
    let options = options_for(request.programs)?;
    let report = Hunt::new(&Disk, &options, request.runs).map_err(|error| error.to_string())?.finish();
    if request.json {
        say(serde_json::to_string_pretty(&report).map_err(|error| error.to_string())?);
    } else {
        print(&report);
    }
    Ok(status_of(report.verdict))
}

fn print(report: &HuntReport) {
    say(report.headline());
    say(format_args!("  {}", report.summary));
    if let Some(schedule) = &report.schedule {
        say(format_args!(
            "  `rdmalab run --schedule {schedule}`, with the same programs and settings, replays it."
        ));
    }
    report.bounds.iter().for_each(|bound| say(format_args!("  - {bound}")));
}
