//! `rdmalab check`

use engine::{Report, Verdict};

use crate::output::say;
use crate::selection::Selection;

pub fn check(selection: &Selection) -> Result<u8, String> {
    let report = selection.resolve()?.check()?;
    if selection.json {
        say(serde_json::to_string_pretty(&report).map_err(|error| error.to_string())?);
    } else {
        print(&report);
    }
    Ok(status_of(report.verdict))
}

pub fn status_of(verdict: Verdict) -> u8 {
    match verdict {
        Verdict::Verified => 0,
        Verdict::Violation => 1,
        Verdict::Inconclusive => 3,
    }
}

fn print(report: &Report) {
    say(report.headline());
    for scenario in &report.scenarios {
        say(format_args!("\n{} ({}): {}", scenario.title, scenario.name, scenario.verdict));
        say(format_args!("  {}", scenario.summary));
        if let Some(counterexample) = &scenario.counterexample {
            let violation = &counterexample.violation;
            violation.location.iter().for_each(|location| say(format_args!("  at {location}")));
            let notes = violation.notes.iter().chain(&violation.causes);
            notes.for_each(|(location, note)| say(format_args!("  {location}: {note}")));
            let steps = counterexample.schedule.len();
            say(format_args!(
                "  `rdmalab trace` with these options and --counterexample tells its {steps} steps."
            ));
        }
        scenario.bounds.iter().for_each(|bound| say(format_args!("  - {bound}")));
    }
}
