//! An explanation as a check makes it: with sites, whose text has not been looked up yet.

use crate::aside::Site;
use crate::errno;
use crate::event::Event;

pub(crate) const HOSTILE_TIMING: &str = "`--timing hostile` can show that, and `rdmalab hunt` looks for it";
pub(crate) const STRICT_KEYS: &str = "`--strict-keys` shows that";

#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub is_warning: bool,
    pub site: Site,
    pub symptom: String,
    pub why: Why,
}

/// All that follows the symptom.
#[derive(Clone, Debug, Default)]
pub(crate) struct Why {
    pub cause: Option<String>,
    pub notes: Vec<(Option<Site>, String)>,
    pub advice: Option<String>,
    /// A last note, on the lab's own options. A lesson has none to set, and leaves it out.
    pub option: Option<&'static str>,
}

impl Why {
    pub fn new(cause: impl ToString) -> Why {
        Why { cause: Some(cause.to_string()), ..Why::default() }
    }

    pub fn note(mut self, text: impl Into<String>) -> Why {
        self.notes.push((None, text.into()));
        self
    }

    /// A note about a line, if there is such a line.
    pub fn at(mut self, site: Option<Site>, text: impl Into<String>) -> Why {
        self.notes.extend(site.map(|site| (Some(site), text.into())));
        self
    }

    pub fn fix(self, advice: impl Into<String>) -> Why {
        Why { advice: Some(advice.into()), ..self }
    }

    pub fn option(self, note: &'static str) -> Why {
        Why { option: Some(note), ..self }
    }

    pub fn failure(self, site: Site, symptom: impl Into<String>) -> Finding {
        Finding { is_warning: false, site, symptom: symptom.into(), why: self }
    }

    pub fn warning(self, site: Site, symptom: impl Into<String>) -> Finding {
        Finding { is_warning: true, ..self.failure(site, symptom) }
    }
}

impl Finding {
    /// What an event has to explain, if anything.
    pub fn of(event: &Event) -> Option<Finding> {
        Some(match event {
            Event::Finding(finding) => Finding::clone(finding),
            Event::Refused { function, errno, why, site } => {
                why.clone().failure(*site, format!("`{function}` fails with {}", errno::name(*errno)))
            }
            Event::Outcome { site, message } => match message.split_once(": ") {
                Some((symptom, cause)) => Why::new(cause).failure(*site, symptom),
                None => Why::default().failure(*site, message),
            },
            Event::Program(host, cvm::Event::Note { message, span, .. }) => {
                Why::default().warning(Site { host: *host, span: *span }, message)
            }
            _ => return None,
        })
    }

    /// The symptom and its cause, as one clause.
    pub fn brief(&self) -> String {
        match &self.why.cause {
            Some(cause) => format!("{}: {cause}", self.symptom),
            None => self.symptom.clone(),
        }
    }
}

impl From<Finding> for Event {
    fn from(finding: Finding) -> Event {
        Event::Finding(Box::new(finding))
    }
}
