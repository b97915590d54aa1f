//! The world as a running thread sees it.

use cvm::{Call, Fault, FaultKind, Flow, Host, Obstacle, SystemCall};

use super::{Gate, Windows};
use crate::bind::{self, Context, Weight};
use crate::event::Event;

/// A verb's system call or a reading of the clock takes this long, so that a loop of them soon sees a change.
const CALL_NANOSECONDS: u64 = 1_000;
/// The high half of the phase of a poll that has its answer in the low half, and has only yielded before
/// giving it. No native may use it for a phase of its own.
const ANSWERED: u64 = 1 << 31;

pub(super) struct Port<'a> {
    pub context: Context<'a>,
    /// Present while the gated thread waits for its turn.
    pub gate: Option<(&'a Gate, &'a mut Windows)>,
    pub clock: u64,
    pub is_lesson: bool,
    /// The weight of the heaviest call into the stack, if there was one.
    pub heaviest: Option<Weight>,
    /// Whether the thread did anything that its own memory does not show.
    pub reached_outside: bool,
    pub polled_in_vain: bool,
}

impl Host for Port<'_> {
    fn call(&mut self, index: usize, call: &mut Call<'_>) -> Result<Flow, Fault> {
        let native = bind::native(index)
            .ok_or_else(|| Fault::new(FaultKind::Unmodelled, "the lab does not model this function"))?;
        if call.phase() >> 32 == ANSWERED {
            return Ok(Flow::Return(call.phase() as i32 as u64));
        }
        if let Some((gate, windows)) = &mut self.gate
            && gate.before.contains(&index)
            && call.phase() == 0
            && !windows.at_entry.remove(&call.thread())
            && !windows.passed
        {
            windows.at_entry.insert(call.thread());
            (self.heaviest, self.reached_outside) = (Some(Weight::Milestone), true);
            self.context.emit(|| Event::Window { function: native.declaration().name() });
            return Ok(Flow::Again { phase: 0 });
        }
        self.context.judge_touches(call.memory_mut());
        self.context.weight = Weight::Shared;
        let made_one_before = std::mem::take(&mut self.context.made_system_call);
        let flow = (native.handler)(call, &mut self.context);
        self.clock = self.clock.saturating_add(CALL_NANOSECONDS * u64::from(self.context.made_system_call));
        self.context.made_system_call |= made_one_before;
        self.heaviest = self.heaviest.max(Some(self.context.weight));
        if let (Some((gate, windows)), Ok(Flow::Return(_))) = (&mut self.gate, &flow) {
            windows.passed |= gate.after.contains(&index);
        }
        self.context.report(self.clock);
        let in_vain = std::mem::take(&mut self.context.polled_in_vain);
        self.polled_in_vain |= in_vain;
        self.reached_outside |= !in_vain;
        match flow {
            Ok(Flow::Return(answer)) if in_vain && self.context.may_yield => {
                Ok(Flow::Again { phase: ANSWERED << 32 | answer & u64::from(u32::MAX) })
            }
            flow => flow,
        }
    }

    fn yields_before_system_call(&mut self) -> bool {
        self.context.yields_before_system_call()
    }

    fn system_call(&mut self, call: &mut Call<'_>, request: SystemCall<'_>) -> Result<u64, Obstacle> {
        let answer = bind::system_call(call, &mut self.context, request);
        let in_vain = std::mem::take(&mut self.context.polled_in_vain);
        self.polled_in_vain |= in_vain;
        self.reached_outside |= !in_vain;
        answer
    }

    fn is_forgiving(&self) -> bool {
        !self.is_lesson
    }

    /// They differ from host to host, since programs seed their PSNs from them.
    fn process_id(&self) -> u32 {
        4791 + 317 * self.context.host as u32
    }

    fn now(&mut self) -> u64 {
        self.reached_outside = true;
        self.clock = self.clock.saturating_add(CALL_NANOSECONDS);
        self.clock
    }

    fn listening(&self) -> bool {
        self.context.sink.listening()
    }

    fn event(&mut self, event: cvm::Event) {
        self.context.sink.event(Event::Program(self.context.host, event));
    }
}
