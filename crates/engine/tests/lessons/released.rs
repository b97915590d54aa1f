//! Runs that a released lab made, which share links may hold. `released.txt` only ever gains lines.

use super::{built_in, code, start};

#[test]
fn a_released_run_still_has_every_move_in_its_place() {
    for line in include_str!("released.txt").lines() {
        let (heading, turns) = line.split_once(": ").unwrap();
        let [id, variant, scenario] = heading.split(' ').collect::<Vec<_>>()[..] else { panic!("{heading}") };
        let lesson = built_in(id);
        let mut session = start(&lesson, scenario, code(&lesson, variant), &[]);
        for (count, actor) in turns.split(", ").map(|turn| turn.split_once(' ').unwrap()) {
            for _ in 0..count.parse().unwrap() {
                assert_eq!(
                    session.next_actor().as_deref(),
                    Some(actor),
                    "{heading}, at {}",
                    session.position()
                );
                session.step();
            }
        }
    }
}
