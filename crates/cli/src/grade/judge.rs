//! The result of one learner's work on one lesson, found by checking the code again.

use std::collections::HashMap;
use std::rc::Rc;

use cvm::{Severity, TokenClass};
use engine::{Check, Inputs, Lesson, StartError, Texts, Verdict};

use super::progress::{Draft, Work};

/// Each takes a whole Check.
const MOST_DRAFTS: usize = 50;

/// From worst to best.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    #[default]
    NotStarted,
    UnknownLesson,
    NoDraft,
    Damaged,
    DoesNotCompile,
    Violation,
    Inconclusive,
    Verified,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotStarted => "not started",
            Self::UnknownLesson => "unknown lesson",
            Self::NoDraft => "no draft",
            Self::Damaged => "damaged",
            Self::DoesNotCompile => "does not compile",
            Self::Violation => "violation",
            Self::Inconclusive => "inconclusive",
            Self::Verified => "verified",
        }
    }
}

#[derive(Clone, Default)]
pub struct Grade {
    pub standing: Standing,
    /// Whose code it is, and from which version it started.
    pub code: String,
    pub detail: String,
    /// What the file says of the learner's progress. Anyone can edit that.
    pub claimed: String,
}

impl Grade {
    pub fn of(standing: Standing, detail: String) -> Self {
        Self { standing, detail, ..Self::default() }
    }
}

pub struct Judge {
    pub lesson: Rc<Lesson>,
    /// By text, since a class hands in the same few fixes.
    checked: HashMap<String, Grade>,
}

impl Judge {
    pub fn new(lesson: Rc<Lesson>) -> Self {
        Self { lesson, checked: HashMap::new() }
    }

    /// The best of the learner's drafts. Among equals, the one in the editor comes first.
    pub fn grade(&mut self, work: &Work) -> Grade {
        let claimed = format!("acts done: {} of {}", work.acts_done, work.act_count);
        let mut best = Grade::of(Standing::NoDraft, "The learner has not changed the code.".into());
        let Some(file) = work.files.get(self.lesson.editable()) else { return Grade { claimed, ..best } };
        if !file.chosen.variant.is_empty() {
            best.code = format!("ready-made “{}”", self.title(&file.chosen.variant));
        }
        let mut drafts: Vec<&Draft> = file.drafts.iter().rev().collect();
        drafts.sort_by_key(|draft| draft.version != file.chosen);
        for draft in drafts.iter().take(MOST_DRAFTS) {
            let grade = self.check(&draft.text);
            if grade.standing > best.standing {
                best = Grade { code: self.describe(draft), ..grade };
            }
            if best.standing == Standing::Verified {
                return Grade { claimed, ..best };
            }
        }
        if drafts.len() > MOST_DRAFTS {
            best.detail +=
                &format!(" Only the latest {MOST_DRAFTS} of {} drafts were checked.", drafts.len());
        }
        Grade { claimed, ..best }
    }

    fn check(&mut self, text: &str) -> Grade {
        let lesson = &self.lesson;
        let check = || {
            let edits = Texts::from([(lesson.editable().to_owned(), text.to_owned())]);
            let scenarios = lesson.scenarios_judging(lesson.editable());
            let report = match Check::new(lesson, &edits, &scenarios, &Inputs::new()) {
                Ok(check) => check.finish(),
                Err(error) => return Grade::of(Standing::DoesNotCompile, first_error(&error)),
            };
            let worst = report.scenarios.iter().find(|scenario| scenario.verdict == report.verdict);
            let why = worst.map_or("", |scenario| &scenario.summary);
            match report.verdict {
                Verdict::Verified => Grade::of(Standing::Verified, report.headline()),
                Verdict::Inconclusive => {
                    Grade::of(Standing::Inconclusive, format!("{} {why}", report.headline()))
                }
                Verdict::Violation => Grade::of(Standing::Violation, format!("{} {why}", report.headline())),
            }
        };
        self.checked.entry(text.to_owned()).or_insert_with(check).clone()
    }

    fn title<'a>(&'a self, variant: &'a str) -> &'a str {
        self.lesson.variant(variant).map_or(variant, |variant| &variant.title)
    }

    fn describe(&self, draft: &Draft) -> String {
        let (lesson, own) = (&self.lesson, bare(&draft.text));
        let origin = format!("draft of “{}”", self.title(&draft.version.variant));
        match lesson.variants().iter().find(|variant| bare(lesson.variant_text(variant)) == own) {
            Some(twin) => format!("same as ready-made “{}” ({origin})", twin.title),
            None => format!("own {origin}"),
        }
    }
}

fn first_error(error: &StartError) -> String {
    let StartError::Compile(diagnostics) = error else { return error.to_string() };
    let first = diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error);
    first.map(|first| format!("{}: {}", first.location, first.message)).unwrap_or_default()
}

/// The code without its comments and spaces.
fn bare(text: &str) -> String {
    let (mut code, mut from) = (String::new(), 0);
    for (comment, _) in cvm::highlight(text).into_iter().filter(|(_, class)| *class == TokenClass::Comment) {
        code += &text[from..comment.start];
        from = comment.end;
    }
    (code + &text[from..]).split_whitespace().collect()
}
