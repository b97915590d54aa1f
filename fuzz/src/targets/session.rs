//! What holds for every run, whatever the program.

use engine::{Session, Stops, view};

/// Runs on for at most so many slices, looks at everything, and checks that rewinding changes nothing.
pub fn play(session: &mut Session, slices: usize) {
    let mut left = 0..slices;
    session.run(&Stops::default(), &mut || left.next().is_some());
    let (end, seen) = (session.position(), look(session));
    assert!(end <= session.length());
    session.seek(end / 2);
    session.seek(end);
    assert_eq!(look(session), seen, "the run is not the same after a rewind");
    assert!(serde_json::from_str::<serde::de::IgnoredAny>(&view::run_json(session)).is_ok());
}

fn look(session: &Session) -> String {
    let (actors, cluster) = (session.actors(), session.cluster());
    let scopes = actors.iter().take(3).map(|it| (session.variables(&it.name, 0), session.globals(&it.name)));
    let scopes: Vec<_> = scopes.collect();
    // These also show what is recent, which a rewind may put otherwise.
    drop((session.pictures(), cluster.network(), cluster.ladder(20), cluster.queues(), cluster.regions()));
    format!("{:?}", (session.status(), session.output(), session.simulated_nanoseconds(), &actors, scopes))
}
