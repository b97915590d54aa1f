//! The common mistakes, and what the lab says of each.
//!
//! Every program here is correct as it stands, and each of its macros puts one mistake in.

mod noise;
mod rows;
mod settings;

use std::fs;
use std::path::Path;

use rdma_lab_engine::{Ending, Explanation, HostOptions, RunOptions, Session, Texts, Transcript};

fn folder(name: &str) -> Texts {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(name)).unwrap();
    let text = |path: &Path| Some((path.file_name()?.to_str()?.to_owned(), fs::read_to_string(path).ok()?));
    entries.filter_map(|entry| text(&entry.unwrap().path())).collect()
}

/// One program, as server and as client.
#[derive(Clone)]
struct Pair(RunOptions);

fn pair(program: &str) -> Pair {
    let mut hosts = ["server", "client"].map(|name| HostOptions::new(name, [format!("{program}.c")]));
    hosts[1].arguments = vec!["server".into()];
    Pair(RunOptions::on_hosts(hosts.into())).set(|options| options.max_steps = 20_000_000)
}

impl Pair {
    fn set(mut self, change: impl FnOnce(&mut RunOptions)) -> Pair {
        change(&mut self.0);
        self
    }

    fn with(&self, mistake: &str) -> Pair {
        self.clone().set(|options| options.defines.push(mistake.into()))
    }

    fn run(&self) -> (Ending, Vec<Explanation>) {
        let mut transcript = Transcript::default();
        (rdma_lab_engine::run(&folder("mistakes"), &self.0, &mut transcript), transcript.explanations)
    }

    fn session(&self) -> Session {
        Session::of_program(&folder("mistakes"), &self.0).unwrap()
    }

    fn stepped(&self) -> Vec<Explanation> {
        let mut session = self.session();
        while session.step() {}
        session.explanations()
    }

    /// It succeeds, and the lab has nothing to say, whether it is run or stepped.
    #[track_caller]
    fn is_silent(&self) -> &Pair {
        let (ending, explanations) = self.run();
        assert_eq!((ending, told(&explanations)), (Ending::Exited(0), String::new()));
        assert_eq!(told(&self.stepped()), "");
        self
    }

    /// One explanation has `symptom` and all the `facts`, whether the program is run or stepped.
    #[track_caller]
    fn tells(&self, symptom: &str, facts: &[&str]) -> Ending {
        let (ending, explanations) = self.run();
        assert_told(&explanations, symptom, facts);
        assert_told(&self.stepped(), symptom, facts);
        ending
    }

    #[track_caller]
    fn fails(&self, mistake: &str, symptom: &str, facts: &[&str]) -> &Pair {
        self.with(mistake).tells(&format!("failure: {symptom}"), facts);
        self
    }

    /// Hardware lets the mistake pass, so the program succeeds.
    #[track_caller]
    fn warns(&self, mistake: &str, symptom: &str, facts: &[&str]) -> &Pair {
        assert_eq!(self.with(mistake).tells(&format!("warning: {symptom}"), facts), Ending::Exited(0));
        self
    }
}

/// An explanation's text, and then each of its lines as "server ran ibv_reg_mr(...)".
fn text(explanation: &Explanation) -> String {
    let places = explanation.notes.iter().filter_map(|note| note.place.as_ref()).chain([&explanation.place]);
    let lines = places.map(|place| {
        let code: String = place.source_line.chars().skip(place.location.column as usize - 1).collect();
        format!("\n{} ran {code}", place.host_name.as_deref().unwrap_or("host"))
    });
    [explanation.to_string()].into_iter().chain(lines).collect()
}

fn told(explanations: &[Explanation]) -> String {
    explanations.iter().map(|explanation| text(explanation) + "\n\n").collect()
}

#[track_caller]
fn assert_told(explanations: &[Explanation], symptom: &str, facts: &[&str]) {
    let fits = |explanation: &Explanation| {
        let text = text(explanation);
        text.lines().next().unwrap().contains(symptom) && facts.iter().all(|fact| text.contains(fact))
    };
    assert!(explanations.iter().any(fits), "no \"{symptom}\" with {facts:#?} in\n{}", told(explanations));
}
