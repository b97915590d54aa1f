//! Signal actions. They can be set, but the only signal that ever comes is SIGPIPE.

use cvm::{Flow, Obstacle, Wait, WaitOn};

use super::{Answer, Kernel, fail, system_calls, unmodelled};
use crate::bind::Native;
use crate::errno::EINVAL;

pub(super) const NATIVES: &[Native] = system_calls! {
    "signal.h" {
        "sighandler_t signal(int, sighandler_t)" => |k| replace(k, Some(k.arg(1)?));
        "int sigaction(int, const struct sigaction *, struct sigaction *)" => sigaction;
        "int sigemptyset(sigset_t *)" => |k| k.put(k.arg(0)?, &[0; SET_BYTES]);
        "int sigfillset(sigset_t *)" => |k| k.put(k.arg(0)?, &[0xff; SET_BYTES]);
        "int sigaddset(sigset_t *, int)" => |k| match (k.arg(0)?, k.int(1)?) {
            (set, signal @ 1..=64) => k.put(set, &(k.get(set, 0, 8)? | 1 << (signal - 1)).to_le_bytes()),
            _ => fail(EINVAL),
        };
    }
    "unistd.h" {
        "int pause(void)" => |_| {
            let wait = Wait { on: WaitOn::Host, timeout: None, reason: "a signal" };
            Err(Obstacle::Flow(Flow::Wait { wait, phase: 0 }))
        };
    }
};

const SET_BYTES: usize = 128;
const ACTION_BYTES: usize = 152;
const DEFAULT: u64 = 0;
const IGNORE: u64 = 1;
const SIGKILL: i32 = 9;
const SIGPIPE: i32 = 13;
const SIGSTOP: i32 = 19;

/// Gives the old handler of the signal in the first argument.
fn replace(k: &mut Kernel, handler: Option<u64>) -> Answer {
    let signal = k.int(0)?;
    let old = k.system().handlers.get(&signal).copied().unwrap_or(DEFAULT);
    match (signal, handler) {
        (..1 | 65.., _) | (SIGKILL | SIGSTOP, Some(_)) => return fail(EINVAL),
        (_, Some(DEFAULT)) => k.system_mut().handlers.remove(&signal),
        (_, Some(handler)) => k.system_mut().handlers.insert(signal, handler),
        (_, None) => None,
    };
    Ok(old)
}

fn sigaction(k: &mut Kernel) -> Answer {
    let (action, old_action) = (k.arg(1)?, k.arg(2)?);
    let old = replace(k, (action != 0).then(|| k.get(action, 0, 8)).transpose()?)?;
    if old_action == 0 {
        Ok(0)
    } else {
        k.put(old_action, &[&old.to_le_bytes()[..], &[0; ACTION_BYTES - 8]].concat())
    }
}

/// Returns only if the signal is ignored.
pub(super) fn raise_broken_pipe(k: &mut Kernel) -> Result<(), Obstacle> {
    match k.system().handlers.get(&SIGPIPE) {
        Some(&IGNORE) => Ok(()),
        Some(_) => unmodelled("running a signal handler, here for SIGPIPE"),
        None => {
            k.note("nobody can read what this writes, so SIGPIPE ends the process".into());
            Err(Obstacle::Flow(Flow::Exit(128 + SIGPIPE)))
        }
    }
}
