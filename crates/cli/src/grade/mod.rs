//! `rdmalab grade`

mod csv;
mod judge;
mod progress;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use crate::library;
use crate::output::{complain, or_stop};
use judge::{Grade, Judge, Standing};
use progress::Progress;

const COLUMNS: [&str; 7] = ["learner", "lesson", "result", "code", "detail", "claimed", "file"];

#[derive(clap::Args)]
pub struct Request {
    /// Files that learners have exported from the site
    #[arg(required = true, value_name = "FILE.json")]
    files: Vec<PathBuf>,
    /// Grade only these built-in ids or folders, with a row even for a learner who has not started
    #[arg(long, value_name = "LESSON,...", value_delimiter = ',')]
    lessons: Vec<String>,
    /// Write the CSV here, and not to standard output
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,
}

/// A lesson to grade, and the keys under which the site may have kept work on it.
struct Assignment {
    judge: Judge,
    keys: Vec<String>,
}

impl Assignment {
    fn open(name: &str) -> Result<Self, String> {
        let lesson = library::open(name)?;
        // A folder may have been opened as one, or be among the lessons of the instructor's own site.
        let kinds: &[&str] = if library::is_built_in(name) { &["lesson"] } else { &["folder", "lesson"] };
        let keys = kinds.iter().map(|kind| format!("{kind}/{}", lesson.about().id)).collect();
        Ok(Self { judge: Judge::new(lesson), keys })
    }

    fn grade(&mut self, progress: &Progress) -> Grade {
        match self.keys.iter().find_map(|key| progress.work(key)) {
            None => Grade::default(),
            Some(Ok(work)) => self.judge.grade(&work),
            Some(Err(why)) => Grade::of(Standing::Damaged, why),
        }
    }
}

struct Row {
    lesson: String,
    grade: Grade,
    file: String,
}

pub fn grade(request: &Request) -> Result<u8, String> {
    // `-o *.json`, with the CSV's name forgotten, must not destroy a learner's work.
    let is_json = |path: &&PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
    if let Some(path) = request.output.as_ref().filter(|path| is_json(path) || request.files.contains(path)) {
        return Err(format!("-o would overwrite {}, which is named like an export", path.display()));
    }
    let is_limited = !request.lessons.is_empty();
    let mut assignments: Vec<Assignment> = match is_limited {
        true => request.lessons.iter().map(|name| Assignment::open(name.trim())).collect::<Result<_, _>>()?,
        false => library::built_in_ids().map(Assignment::open).collect::<Result<_, _>>()?,
    };
    let (mut learners, mut is_damaged) = (BTreeMap::<String, Vec<Row>>::new(), false);
    let mut report = |damage: String| {
        is_damaged = true;
        complain(format_args!("rdmalab: {damage}"));
    };
    for path in &request.files {
        let Ok(progress) = Progress::read(path).map_err(&mut report) else { continue };
        let file = path.display().to_string();
        let learner = Some(progress.learner.trim()).filter(|name| !name.is_empty()).unwrap_or(&file);
        if learners.contains_key(learner) {
            complain(format_args!(
                "rdmalab: {file}: {learner:?} has another file too; the better result counts"
            ));
        }
        let rows = learners.entry(learner.to_owned()).or_default();
        for (lesson, grade) in grades(&progress, &mut assignments, is_limited) {
            if grade.standing == Standing::Damaged {
                report(format!("{file}: {lesson}: {}", grade.detail));
            }
            let row = Row { lesson, grade, file: file.clone() };
            match rows.iter_mut().find(|earlier| earlier.lesson == row.lesson) {
                Some(earlier) if earlier.grade.standing < row.grade.standing => *earlier = row,
                Some(_) => {}
                None => rows.push(row),
            }
        }
        if rows.is_empty() {
            complain(format_args!("rdmalab: {file}: it has no work on any lesson"));
        }
    }
    let table = table(&learners);
    match &request.output {
        Some(path) => fs::write(path, table).map_err(|error| format!("{}: {error}", path.display()))?,
        None => or_stop(io::stdout().write_all(table.as_bytes())),
    }
    Ok(is_damaged.into())
}

/// By lesson id.
fn grades(progress: &Progress, assignments: &mut [Assignment], is_limited: bool) -> Vec<(String, Grade)> {
    let grade = |assignment: &mut Assignment| {
        (assignment.judge.lesson.about().id.clone(), assignment.grade(progress))
    };
    let mut grades: Vec<_> = assignments.iter_mut().map(grade).collect();
    if !is_limited {
        grades.retain(|(_, grade)| grade.standing != Standing::NotStarted);
        let is_assigned = |key: &str| assignments.iter().flat_map(|it| &it.keys).any(|known| known == key);
        let unknown = Grade::of(Standing::UnknownLesson, "Name the lesson's folder in --lessons.".into());
        let others = progress.lessons().filter(|(key, _)| !is_assigned(key));
        grades.extend(others.map(|(_, id)| (id.to_owned(), unknown.clone())));
    }
    grades
}

fn table(learners: &BTreeMap<String, Vec<Row>>) -> String {
    let mut table = csv::BYTE_ORDER_MARK.to_owned() + &csv::line(&COLUMNS);
    for (learner, rows) in learners {
        for Row { lesson, grade: Grade { standing, code, detail, claimed }, file } in rows {
            table += &csv::line(&[learner, lesson, standing.name(), code, detail, claimed, file]);
        }
    }
    table
}
