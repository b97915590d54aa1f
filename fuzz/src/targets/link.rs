//! A share link or file, from its text to a workbench that has replayed it.

use std::cell::Cell;
use std::rc::Rc;

use engine::Lesson;

use super::lesson::FOLDERS;
use crate::model::commands::Command;
use crate::model::course::{Course, Saved};
use crate::model::sandbox::project::{Content, Host, Project};
use crate::model::sandbox::{Examples, Sandbox, Settings, Work};
use crate::model::visit::{Shown, ShownLesson, ShownProgram, Visit};
use crate::model::{Action, Bench, Panel, Subject};
use crate::repository;

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = repository::seeds(&["crates/web/src/model/visit"], &[".json", ".txt"]);
    let first = ShownLesson { id: "packet-loss".into(), ..ShownLesson::default() };
    for shown in [Shown::Lesson(first), Shown::Program(with_every_setting())] {
        let mut visit = Visit::at(shown, 9);
        visit.moves = serde_json::from_str(
            r#"[{"usual":1},{"act":["cut 0",1]},{"act":["mend 0",1]},{"type":{"host":0,"bytes":[97,10]}},
                {"start":{"host":1,"arguments":["a"]}},{"end_input":{"host":0}},{"usual":20},{"act":["drop 1",1]}]"#,
        )
        .unwrap();
        seeds.push(visit.to_file().replace("},", "},\n").into_bytes());
    }
    seeds
}

fn with_every_setting() -> ShownProgram {
    let source = "int getchar(void); int main(int n) { while (getchar() > N) n++; }";
    let host = |name: &str, is_held| Host {
        name: name.into(),
        units: vec!["a.c".into()],
        arguments: "-p 1 'b c'".into(),
        defines: "-DN=0".into(),
        is_held,
        ..Host::default()
    };
    let files =
        [("a.c".into(), Content::Text(source.into())), ("d/data".into(), Content::Bytes(vec![0, 255]))];
    let hosts = vec![host("server", false), host("client", true)];
    let settings = Settings {
        mtu: Some(256),
        locked_memory: "64".into(),
        partitions: "a=1 : ALL=full ;".into(),
        loss: "1.5%".into(),
        seed: "7".into(),
        ..Settings::default()
    };
    let project = Project { files: files.into(), hosts, ..Project::default() };
    ShownProgram { project, settings, ..ShownProgram::default() }
}

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let visit = match Visit::from_file(&text).or_else(|_| Visit::from_code(&text)) {
        Ok(visit) => visit,
        Err(why) => {
            assert!(why.ends_with('.'), "{why}");
            return false;
        }
    };
    assert_eq!(Visit::from_file(&visit.to_file()).as_ref(), Ok(&visit));
    assert_eq!(Visit::from_code(&visit.to_code().unwrap()).as_ref(), Ok(&visit));
    match &visit.shown {
        Shown::Lesson(shown) => {
            let files = shown.folder.as_ref().or(FOLDERS.get(&shown.id)).cloned();
            let Some(Ok(lesson)) = files.map(Lesson::load) else { return false };
            arrive(Course::new(Rc::new(lesson), Saved::default()), &visit);
        }
        Shown::Program(shown) if shown.project.check().is_err() => return false,
        Shown::Program(shown) => {
            arrive(Sandbox::new(Rc::new(Examples::only(shown)), Work::default()), &visit)
        }
    }
    true
}

/// Each look takes so long that a frame has time for only a few.
fn clock() -> f64 {
    thread_local!(static NOW: Cell<f64> = const { Cell::new(0.0) });
    NOW.replace(NOW.get() + 16.0)
}

fn arrive(subject: impl Subject, visit: &Visit) {
    let mut bench = Bench::unstarted(subject, clock, Rc::new(|_| {}));
    bench.apply(Action::Compile);
    bench.arrive(visit);
    bench.apply(Action::Tick(16.0));
    assert!(bench.live().is_some() != bench.failure.is_some(), "it neither runs nor says why");
    Panel::ALL.into_iter().for_each(|panel| bench.apply(Action::OpenPanel(panel)));
    [Command::Step, Command::Back].into_iter().for_each(|command| bench.apply(Action::Command(command)));
    let again = bench.visit();
    assert_eq!(Visit::from_file(&again.to_file()), Ok(again));
}
