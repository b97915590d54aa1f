//! Many steps of the default schedule at once, while one thread only computes and nobody else can move.
//!
//! The world ends up exactly as if they had been taken one by one, since positions in links count them.

use cvm::{Distance, WaitOn};

use super::{Action, Thread, World};

impl World {
    /// Takes up to `most` steps of `thread`, none of which has an event. Says how many, which may be none.
    pub fn sprint(&mut self, thread: Thread, most: u64) -> u64 {
        if !self.is_left_alone(thread) {
            return 0;
        }
        // A step takes a nanosecond. The ones that end a timer or look for a loop are left out.
        let statements = self.until_next_timer().map_or(most, |left| most.min(left.saturating_sub(1)));
        let most = Distance { statements, quiet: self.quiet_steps_before_a_look(thread) };
        let host = &mut *self.hosts[thread.host];
        let Distance { statements, quiet } = host.machine.sprint(thread.id, &host.rules.0.stepped, most);
        if statements > 0 {
            self.spend(statements);
            if quiet > 0 {
                *self.pacing.quiet.entry(thread).or_default() += quiet as u32;
            }
            self.note_sprint(thread, statements);
            self.conclude();
        }
        statements
    }

    /// Whether nothing that `thread` computes, and no time short of the next timer, can make anyone else move.
    fn is_left_alone(&self, thread: Thread) -> bool {
        let (host, action) = (&self.hosts[thread.host], Action::Thread(thread));
        let waits_on_memory = |other: Thread| {
            let wait = host.machine.waiting(other.id);
            wait.is_some_and(|wait| matches!(wait.on, WaitOn::Word { .. } | WaitOn::Lock { .. }))
        };
        !self.rules.is_lesson
            && !self.is_contended(thread)
            && self.pacing.hold_ups.is_empty()
            && self.suggested() == Some(action)
            && (self.adversary.is_none() || self.may_hold_up(action).is_none())
            && host.parked.is_empty()
            && !host.stack.awaited.contains_key(&thread.id)
            && self.timers.left(thread).is_none()
            && self.due_threads(thread.host).is_empty()
            && !self.threads_of(thread.host).any(waits_on_memory)
            && !self.is_polling_among_rivals(thread)
            && !self.is_on_a_deadline()
    }
}

#[cfg(test)]
mod tests {
    use crate::event::{Gist, Silent};
    use crate::world::World;
    use crate::{HostOptions, RunOptions, Texts, Timing, fingerprint};

    const PRELUDE: &str = "#include <arpa/inet.h>\n#include <pthread.h>\n#include <semaphore.h>\n#include <stdio.h>
        #include <string.h>\n#include <unistd.h>\n#include <infiniband/verbs.h>
        volatile int flag; int table[300]; sem_t gate; pthread_t other;
        struct pair { int a : 5, b; } pairs[2];
        static int depth(int n) { struct pair own = pairs[n & 1]; own.a++; pairs[1] = own; return n ? 1 + depth(n - 1) : 0; }
        static int work(int n) { int sum = 0; while (n--) sum += n % 7 ? n & 3 : (table[n % 300] = depth(n % 5)); return sum; }
        static void *sleeper(void *it) { usleep(7); flag = 1; usleep(3); return (void *)(long)work(500); }
        static void *waiter(void *it) { sem_wait(&gate); flag = 1; return it; }";

    /// Runs `main` by sprints and by single steps, side by side, and gives the share of steps that were sprinted.
    fn sprinted_share(main: &str, hosts: usize, timing: Timing) -> f64 {
        let files = Texts::from([("main.c".into(), format!("{PRELUDE}\nint main(void) {{ {main} }}"))]);
        let host = |index| HostOptions::new(format!("host{index}"), ["main.c"]);
        let mut options = RunOptions::on_hosts((0..hosts).map(host).collect());
        options.timing = timing;
        let mut fast = options.stage(&files, true).unwrap().0;
        let (mut slow, mut sprinted) = (fast.clone(), 0);
        let state = |world: &World| (fingerprint::of(world), world.clock, format!("{:?}", world.pacing));
        while let Some(action) = fast.suggested() {
            let most = 1 + fast.pacing.steps * 37 % 700;
            let steps = action.thread().map_or(0, |thread| fast.sprint(thread, most));
            for _ in 0..steps {
                let mut gist = Gist::default();
                assert_eq!(slow.suggested(), Some(action));
                slow.apply(action, &mut gist);
                assert!(gist.0.is_empty(), "a step with an event was sprinted");
            }
            if steps == 0 {
                [&mut fast, &mut slow].into_iter().for_each(|world| _ = world.apply(action, &mut Silent));
            }
            assert_eq!(state(&fast), state(&slow), "{main}");
            sprinted += steps;
        }
        assert_eq!(fast.violation(), slow.violation());
        sprinted as f64 / fast.pacing.steps as f64
    }

    #[test]
    fn a_sprint_ends_where_single_steps_would() {
        let programs = [
            "for (int i = 0; i < 9; i++) printf(\"%d\\n\", work(200));",
            "int n = 2147483000; for (int i = 0; i < 3000; i++) n += i & 1; return work(300) == n;",
            "work(900); for (int i = 0;; i++) table[i] = 1;",
            "work(900); while (!flag) {}",
            "struct ibv_qp_attr a; for (int i = 0; i < 9; i++) a.qkey = htonl(work(200)); return !a.qkey;",
            "pthread_create(&other, 0, sleeper, 0); while (!flag) work(9); work(2000); pthread_join(other, 0);",
        ];
        for main in programs {
            assert!(sprinted_share(main, 1, Timing::default()) > 0.5, "{main}");
            sprinted_share(main, 2, Timing::default());
            sprinted_share(main, 2, Timing::Hostile);
        }
    }

    #[test]
    fn a_plain_write_that_ends_a_wait_is_not_sprinted() {
        let main =
            "sem_t open; sem_init(&open, 0, 1); sem_init(&gate, 0, 0); pthread_create(&other, 0, waiter, 0);
            usleep(1); work(300); gate = open; work(300); pthread_join(other, 0);";
        assert!(sprinted_share(main, 1, Timing::default()) < 0.6);
    }
}
