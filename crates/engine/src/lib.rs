//! A deterministic model of an RDMA stack on which real C runs, step by step.
//!
//! ```
//! use rdma_lab_engine::{Ending, RunOptions, Texts, Transcript, run};
//!
//! let source = r#"
//!     #include <stdio.h>
//!     #include <infiniband/verbs.h>
//!     int main(void) { puts(ibv_get_device_name(ibv_get_device_list(NULL)[0])); }
//! "#;
//! let files = Texts::from([("main.c".into(), source.into())]);
//! let mut transcript = Transcript::default();
//! assert_eq!(run(&files, &RunOptions::new(["main.c"]), &mut transcript), Ending::Exited(0));
//! assert_eq!(transcript.stdout, b"mlx5_0\n");
//! ```
//!
//! - [`run`] compiles programs and runs them to their end. [`Hunt`] looks for a schedule that breaks them.
//! - [`Lesson`] reads a lesson folder. [`Session`] steps and rewinds a run of it or of any program, [`Check`] tries
//!   every schedule, [`RangeMap`] maps an input's range, and [`Matrix`] tabulates two inputs' choices.
//! - [`verbs`], [`fabric`], [`subnet`] and [`cm`] are the models themselves, usable with no C at all. [`wire`] has
//!   their packets' bytes.
//!
//! The engine knows no browser, file system, clock or particular lesson.
//!
//! A [`Session`] can go back, and [`view`] tells or draws it:
//!
//! ```
//! use rdma_lab_engine::{RunOptions, Session, Texts, view};
//!
//! let files = Texts::from([("main.c".into(), "int main(void) { int n = 1; n += 2; return 0; }".into())]);
//! let mut session = Session::of_program(&files, &RunOptions::new(["main.c"]))?;
//! while session.step() {}
//! assert!(view::run_text(&session).contains("sets `n` to 3"));
//! session.seek(1);
//! assert!(view::run_text(&session).ends_with("paused at step 1.\n"));
//! # Ok::<(), rdma_lab_engine::StartError>(())
//! ```

pub mod cm;
pub mod fabric;
pub mod subnet;
pub mod verbs;
pub mod view;
pub mod wire;

mod aside;
mod bind;
mod check;
mod diagnose;
mod errno;
mod event;
mod explain;
mod fingerprint;
mod hunt;
mod ipoib;
mod key_table;
mod lesson;
mod mad;
mod os;
mod program;
mod random;
mod run;
mod session;
mod shared;
#[cfg(test)]
mod soundness;
mod thread;
mod timeline;
mod timers;
mod timing;
mod transport;
mod violation;
mod words;
mod world;

pub use check::{
    Band, Check, Counterexample, Lap, Matrix, MatrixCell, Progress, RangeMap, Report, ScenarioReport,
    Stopwatch, Verdict,
};
pub use explain::{Explanation, Note, Place};
pub use hunt::{Hunt, HuntReport};
pub use lesson::{
    Act, Choice, Goal, Input, Inputs, Lesson, LessonError, Mistake, Panel, Prediction, Preset, Preview,
    Scenario, Setup, StartError, Texts, Tone, Variant,
};
pub use program::{HostOptions, RunOptions};
pub use run::{Console, Ending, Transcript, run};
pub use session::{Pause, Recording, Replayed, Session, Stops, Watchpoint};
pub use timing::{Schedule, Timing};
pub use violation::{Violation, ViolationKind};
pub use world::Faults;
