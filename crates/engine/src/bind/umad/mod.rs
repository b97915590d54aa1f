//! `infiniband/umad.h`: ports and agents, with libibumad's ways of failing.

mod port;
mod transfer;

use cvm::{Call, Fault, Flow};

use super::{Context, Native};
use crate::errno::{EBADF, EINVAL, ENOMEM, EPERM};
use crate::event::Event;
use crate::mad::{Agents, Outcome, Refusal, RequestId};
use crate::transport::Incoming;

const HEADER: &str = "infiniband/umad.h";

const fn native(
    prototype: &'static str,
    handler: fn(&mut Call, &mut Context) -> Result<Flow, Fault>,
) -> Native {
    Native { header: HEADER, prototype, handler }
}

pub(super) const NATIVES: &[Native] = &[
    native("int umad_get_cas_names(char cas[][UMAD_CA_NAME_LEN], int max)", port::names),
    native("int umad_get_port(const char *ca_name, int portnum, umad_port_t *port)", port::describe),
    native("int umad_open_port(const char *ca_name, int portnum)", port::open),
    native("int umad_close_port(int portid)", port::close),
    native(
        "int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version, long *method_mask)",
        register,
    ),
    native("int umad_unregister(int portid, int agentid)", unregister),
    native(
        "int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)",
        transfer::send,
    ),
    native("int umad_recv(int portid, void *umad, int *length, int timeout_ms)", transfer::receive),
    native("int umad_poll(int portid, int timeout_ms)", transfer::poll),
];

/// Why a call fails: its `errno`, and the lab's explanation.
struct Failure(i32, String);

impl Failure {
    fn of(refusal: Refusal) -> Result<Failure, Fault> {
        match refusal {
            Refusal::Invalid(why) => Ok(Failure(EINVAL, why)),
            Refusal::Full => Ok(Failure(ENOMEM, "the port has all the agents that it may have".into())),
            Refusal::Unmodelled(what) => Err(Fault::unmodelled(what)),
        }
    }
}

impl Context<'_> {
    pub fn agents_mut(&mut self) -> &mut Agents {
        &mut self.stack.agents
    }

    /// Hands a MAD to the agent that waits for it or serves it.
    pub(super) fn take_for_agents(&mut self, incoming: Incoming) {
        let (is_response, origin) = (incoming.mad.is_response(), incoming.origin);
        let outcome = self.stack.agents.receive(self.fabric, self.host, incoming);
        if outcome == Outcome::Unwanted && is_response {
            self.explain(origin, || "the response is dropped, since no request waits for it: it is late, or was sent with no time-out".into());
        }
        self.emit(|| {
            Event::Service(match outcome {
                Outcome::Queued { descriptor } => format!("the kernel queues it on descriptor {descriptor}"),
                Outcome::PathSettled => "the kernel has the answer to its path query".into(),
                Outcome::Administered => "the subnet administrator answers".into(),
                Outcome::Unwanted | Outcome::Resent => "no agent wants it".into(),
            })
        });
    }

    pub(super) fn request_timed_out(&mut self, id: RequestId) {
        let outcome = self.stack.agents.expire(self.fabric, self.host, id);
        self.emit(|| {
            Event::Alarm(match outcome {
                Outcome::Queued { descriptor } => {
                    format!("runs out for {id}, and a notice is queued on descriptor {descriptor}")
                }
                Outcome::Resent => format!("runs out for {id}, which is sent again"),
                _ => format!("runs out for {id}"),
            })
        });
    }

    /// The first argument, if it is an open port.
    fn umad_port(&self, call: &Call) -> Result<Result<u32, Failure>, Fault> {
        let number = call.arg(0)? as u32;
        let not_open =
            || Failure(EBADF, format!("{} is not a port that `umad_open_port` opened", number as i32));
        Ok(self.stack.agents.queue(number).map(|_| number).ok_or_else(not_open))
    }

    /// Sets `errno`, and returns minus `code`, which in this library is often another number.
    fn umad_fails(
        &mut self,
        call: &mut Call,
        function: &'static str,
        code: i32,
        Failure(errno, why): Failure,
    ) -> Result<Flow, Fault> {
        self.refused(call, function, errno, || why);
        call.set_errno(errno);
        Ok(Flow::Return(-code as u64))
    }
}

fn register(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (class, version, mask) = (call.arg(1)? as u8, call.arg(2)? as u8, call.arg(4)?);
    let word = |offset| call.memory().read_uint(mask.saturating_add(offset), 8).map(u128::from);
    let methods = if mask == 0 { 0 } else { word(0)? | word(8)? << 64 };
    let failure = match context
        .umad_port(call)?
        .map(|port| context.agents_mut().register(port, class, version, methods))
    {
        Ok(Ok(id)) => {
            context.did(|| ("register", format!("registers agent {id} for class {class:#x}")));
            return Ok(Flow::Return(id.into()));
        }
        Ok(Err(refusal)) => Failure::of(refusal)?,
        Err(failure) => failure,
    };
    context.umad_fails(call, "umad_register", EPERM, failure)
}

fn unregister(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let id = call.arg(1)? as u32;
    let failure = match context.umad_port(call)? {
        Ok(port) if context.agents_mut().unregister(port, id) => {
            context.did(|| ("unregister", format!("unregisters agent {id}")));
            return Ok(Flow::Return(0));
        }
        Ok(port) => Failure(EINVAL, format!("descriptor {port} has no agent {}", id as i32)),
        Err(failure) => failure,
    };
    context.umad_fails(call, "umad_unregister", 1, failure)
}
