//! Words for a program's MADs.

use super::{Clause, Rank};
use crate::event::MadEvent;
use crate::wire::mad::header;

/// The half of a TID that is the program's own.
pub(super) fn short_tid(tid: u64) -> String {
    format!("{:#x}", tid as u32)
}

pub(super) fn clause(event: &MadEvent) -> Clause {
    match event {
        MadEvent::Sent { id, written_tid } => {
            let mut text = format!("hands the kernel a MAD with TID {written_tid:#x}");
            if id.tid != *written_tid {
                text += &format!(" (the upper half becomes {}, the agent's number)", id.tid >> 32);
            }
            Clause::new(Rank::Stack, format!("send {}", short_tid(id.tid)), text)
        }
        MadEvent::Read(delivery) => {
            let tid = delivery.mad.get(header::TID);
            let what = match delivery.mad.is_response() {
                true => "reply",
                false if delivery.is_notice => "the time-out notice for",
                false => "request",
            };
            let text = format!("takes {what} {} from the queue", short_tid(tid));
            Clause::new(Rank::Stack, format!("read {}", short_tid(tid)), text)
        }
    }
}
