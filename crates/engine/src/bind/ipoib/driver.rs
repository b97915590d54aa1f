//! What the driver's C calls: new buffers, posts, and the way up the stack.

use cvm::{Call, Fault, FaultKind, Flow};

use super::{Sighting, id_text, native};
use crate::bind::{Context, Native, Weight};
use crate::event::{Event, Posted};
use crate::ipoib::{Mispost, RingId, piece_bytes};
use crate::verbs::{Object, RecvRequest, Refusal, Sge, total_length};
use crate::violation::ViolationKind;
use crate::words::listed;

/// Offsets and sizes of the header's structs.
pub(crate) mod layout {
    pub const NEXT: u64 = 0;
    pub const WR_ID: u64 = 8;
    pub const SG_LIST: u64 = 16;
    pub const NUM_SGE: u64 = 24;
    pub const SGE_BYTES: u64 = 16;
    pub const SLOTS: u64 = 24;
    pub const PRIVATE_BYTES: u64 = 512;
}

/// A QP that has failed takes receives without end, so a list that goes round in a circle needs a limit.
const LONGEST_LIST: u64 = 8192;

pub(super) const NATIVES: &[Native] = &[
    native("struct sk_buff *alloc_rx_skb(struct rx_ring *ring, int id)", allocate),
    native("void netif_receive_skb(struct sk_buff *skb)", pass_up),
    native(
        "int ib_post_recv(struct ib_qp *qp, struct ib_recv_wr *wr, struct ib_recv_wr **bad_wr)",
        |call, context| post(call, context, "ib_post_recv", false),
    ),
    native(
        "int ib_post_srq_recv(struct ib_srq *srq, struct ib_recv_wr *wr, struct ib_recv_wr **bad_wr)",
        |call, context| post(call, context, "ib_post_srq_recv", true),
    ),
    native("void init_rx_sge(struct ib_sge *list)", init_list),
    native("u32 ipoib_lkey(void)", |_, context| {
        context.weight = Weight::Private;
        Ok(Flow::Return(context.ipoib()?.interface.lkey.into()))
    }),
];

/// A post that is under way.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Posting {
    pub ring: RingId,
    request: u64,
    /// `None` until the adapter's driver has read it.
    pub wr_id: Option<u64>,
}

impl Context<'_> {
    /// The address of a ring's `struct rx_ring`, which is made on first use. It serves as its queue's handle too.
    pub(super) fn mirror(&mut self, call: &mut Call, ring: RingId) -> Result<u64, Fault> {
        if let Some([block, _]) = self.ipoib()?.mirrors.get(&ring) {
            return Ok(*block);
        }
        let size = self.slot_offset(self.ipoib()?.interface.settings.ring_size)?;
        let (Some(block), Some(private)) = (call.allocate(size), call.allocate(layout::PRIVATE_BYTES)) else {
            return Err(Fault::new(FaultKind::Limit, "the lab has no memory left for a ring"));
        };
        call.memory_mut().write_uint(block + if ring == RingId::Shared { 8 } else { 0 }, 8, block)?;
        call.memory_mut().write_uint(block + 16, 8, private)?;
        self.ipoib_mut()?.mirrors.insert(ring, [block, private]);
        Ok(block)
    }

    fn slot_offset(&self, slot: u32) -> Result<u64, Fault> {
        Ok(layout::SLOTS + 8 * u64::from(slot * (1 + self.ipoib()?.interface.settings.pieces)))
    }

    fn ring_at(&self, address: u64, noun: &str) -> Result<RingId, Fault> {
        let found = self.ipoib()?.mirrors.iter().find(|(_, [block, _])| *block == address);
        found.map(|(ring, _)| *ring).ok_or_else(|| no_such(noun, address))
    }

    fn warn(&mut self, call: &Call, message: impl FnOnce() -> String) {
        let site = self.site(call);
        self.emit(|| crate::diagnose::Why::default().warning(site, message()).into());
    }
}

fn no_such(noun: &str, address: u64) -> Fault {
    Fault::new(FaultKind::Memory, format!("{address:#x} is not a live {noun}"))
}

fn allocate(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (block, slot) = (call.arg(0)?, call.arg(1)? as u32);
    let (ring, ipoib) = (context.ring_at(block, "ring")?, context.ipoib_mut()?);
    if ipoib.in_hand.iter().any(|(&thread, &held)| held == ring && thread != call.thread()) {
        return Err(Fault::unmodelled("changing a ring while another thread has been called for it"));
    }
    let Some(buffer) = ipoib.interface.refill(ring, slot) else {
        return Err(Fault::new(
            FaultKind::Memory,
            format!("out of bounds: the ring has no slot {}", slot as i32),
        ));
    };
    let mapping = (0..ipoib.interface.settings.pieces).map(|index| buffer.piece(index));
    let bytes: Vec<u8> = [buffer.address()].into_iter().chain(mapping).flat_map(u64::to_le_bytes).collect();
    call.memory_mut().write(block + context.slot_offset(slot)?, &bytes)?;
    context.tell_of(|names| {
        let name = names.buffer(buffer);
        (
            format!("new {name}"),
            format!("puts a new buffer, {name}, in slot {slot} of {} ring", names.whose(ring)),
        )
    });
    Ok(Flow::Return(buffer.address()))
}

/// Sets all of a list but its addresses.
fn init_list(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (list, interface) = (call.arg(0)?, &context.ipoib()?.interface);
    for index in 0..interface.settings.pieces {
        let rest = u64::from(interface.lkey) << 32 | u64::from(piece_bytes(index));
        call.memory_mut().write_uint(
            list.saturating_add(u64::from(index) * layout::SGE_BYTES + 8),
            8,
            rest,
        )?;
    }
    context.tell(|| ("lengths, keys".into(), "sets the lengths and keys of an address list".into()));
    Ok(Flow::Return(0))
}

fn pass_up(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (address, origin, interface) = (call.arg(0)?, context.origin(call), &context.ipoib()?.interface);
    let buffer = interface.memory.buffer_at(address).filter(|buffer| buffer.address() == address);
    let buffer = buffer.ok_or_else(|| no_such("buffer", address))?;
    if !interface.memory.live.contains_key(&buffer) {
        let message =
            format!("use after free: buffer {} has been freed already", context.namer()?.buffer(buffer));
        let notes = interface.memory.freed_at(buffer).0.map(|site| (site.span, "freed here".into()));
        return Err(Fault { notes: notes.into_iter().collect(), ..Fault::new(FaultKind::Memory, message) });
    }
    let points_at_it = |sge: &Sge| interface.memory.buffer_at(sge.address) == Some(buffer);
    let still_on = interface.rings.keys().copied().find(|&ring| {
        let mut posted = interface.posted(context.adapter(), ring).into_iter().flatten();
        posted.any(|request| request.sges.iter().any(points_at_it))
    });
    let datagram = context.ipoib_mut()?.interface.pass_up(buffer, origin);
    context.tell_of(|names| {
        let name = names.buffer(buffer);
        let (mark, content) = match &datagram {
            Some(datagram) => ("", format!("reads {}'s packet", names.at_address(datagram.source))),
            None => ("⚠ ", "finds no whole packet in it".into()),
        };
        (format!("{mark}pass up {name}"), format!("passes {name} up to IP, which {content} and frees it"))
    });
    if let Some(ring) = still_on {
        context.ipoib_mut()?.sightings.insert(Sighting::FreedWhilePosted);
        let whose = context.namer()?.whose(ring);
        context.warn(call, || {
            format!("that buffer is still posted on {whose} queue, so the adapter will write to it")
        });
    }
    Ok(Flow::Return(0))
}

/// As eHCA's driver did, it copies the id first and the addresses after it, with interrupts off. Another CPU can
/// change the request in between. The phase counts the steps taken.
fn post(
    call: &mut Call,
    context: &mut Context,
    function: &'static str,
    is_shared: bool,
) -> Result<Flow, Fault> {
    let (thread, phase) = (call.thread(), call.phase() + 1);
    context.weight = Weight::Milestone;
    let posting = match context.ipoib()?.postings.get(&thread) {
        Some(posting) => *posting,
        None => {
            let (handle, noun) = (call.arg(0)?, if is_shared { "SRQ" } else { "QP" });
            let ring =
                Some(context.ring_at(handle, noun)?).filter(|&ring| (ring == RingId::Shared) == is_shared);
            context.kernel_thread(thread).masks += 1;
            Posting { ring: ring.ok_or_else(|| no_such(noun, handle))?, request: call.arg(1)?, wr_id: None }
        }
    };
    call.memory().check(posting.request, layout::NUM_SGE + 4, false)?;
    let Some(wr_id) = posting.wr_id else {
        let wr_id = read(call, context, posting.request + layout::WR_ID, 8)?;
        context.ipoib_mut()?.postings.insert(thread, Posting { wr_id: Some(wr_id), ..posting });
        let id = id_text(wr_id);
        context.tell(|| {
            (format!("read id: {id}"), format!("enters `{function}`, which copies the id first: {id}"))
        });
        return Ok(Flow::Again { phase });
    };
    context.ipoib_mut()?.postings.remove(&thread);
    let outcome = enqueue(call, context, posting, wr_id)?;
    let next = if outcome.is_ok() { call.memory().read_uint(posting.request + layout::NEXT, 8)? } else { 0 };
    if next != 0 {
        if phase > 2 * LONGEST_LIST {
            return Err(Fault::new(
                FaultKind::Limit,
                format!("the list has more than {LONGEST_LIST} requests"),
            ));
        }
        context.ipoib_mut()?.postings.insert(thread, Posting { request: next, wr_id: None, ..posting });
        return Ok(Flow::Again { phase });
    }
    context.kernel_thread(thread).masks -= 1;
    let Err(refusal) = outcome else { return Ok(Flow::Return(0)) };
    context.refused(call, function, refusal.errno(), || refusal.to_string());
    if let bad_wr @ 1.. = call.arg(2)? {
        call.memory_mut().write_uint(bad_wr, 8, posting.request)?;
    }
    Ok(Flow::Return(-refusal.errno() as u64))
}

fn read(call: &Call, context: &mut Context, address: u64, size: u8) -> Result<u64, Fault> {
    context.emit(|| Event::Copied { address });
    call.memory().read_uint(address, size)
}

/// Reads a request's addresses, and puts it on its queue.
fn enqueue(
    call: &Call,
    context: &mut Context,
    posting: Posting,
    wr_id: u64,
) -> Result<Result<(), Refusal>, Fault> {
    let Posting { ring, request, .. } = posting;
    let count = call.memory().read_uint(request + layout::NUM_SGE, 4)?;
    let (queue, room): (Object, _) = match (ring, context.ipoib()?.interface.srq) {
        (RingId::Of(qp), _) => (qp.into(), context.adapter().admit_recv(qp, count)),
        (RingId::Shared, srq) => {
            let srq = srq.ok_or_else(|| no_such("SRQ", 0))?;
            (srq.into(), context.adapter().admit_srq_recv(srq, count))
        }
    };
    if room.is_err() {
        return Ok(room);
    }
    let mut sges = Vec::new();
    for index in 0..count {
        let entry =
            call.memory().read_uint(request + layout::SG_LIST, 8)?.saturating_add(index * layout::SGE_BYTES);
        let address = read(call, context, entry, 8)?;
        let word = |offset| call.memory().read_uint(entry + offset, 4).map(|word| word as u32);
        sges.push(Sge { address, length: word(8)?, lkey: word(12)? });
    }
    let (origin, length) = (context.origin(call), total_length(&sges));
    let request = RecvRequest { wr_id, sges, origin };
    let interface = context.ipoib()?.interface.clone();
    let outcome = interface.post(context.adapter_mut(), ring, request.clone());
    let (operation, is_inline, is_signaled) = (None, false, true);
    context
        .emit(|| Event::Posted(Posted { queue, wr_id, operation, length, is_inline, is_signaled, origin }));
    audit(call, context, ring, &request).map(|()| outcome)
}

fn audit(call: &Call, context: &mut Context, ring: RingId, request: &RecvRequest) -> Result<(), Fault> {
    let (mispost, is_fatal) =
        (context.ipoib()?.interface.audit(ring, request), context.ipoib()?.audits_posts);
    context.tell_of(|names| {
        let (targets, id) = (listed(names.targets(request), "and"), id_text(request.wr_id));
        let label = format!("{}post {targets}", if mispost.is_some() && !is_fatal { "⚠ " } else { "" });
        (
            label,
            format!("copies the addresses too, and posts {targets} as {id} on {} queue", names.whose(ring)),
        )
    });
    let Some(mispost) = mispost else { return Ok(()) };
    context.ipoib_mut()?.sightings.insert(match mispost {
        Mispost::Foreign(_) => Sighting::PostedForeignBuffer,
        Mispost::Torn => Sighting::PostedTornList,
        Mispost::BadId | Mispost::OtherSlot(_) => Sighting::PostedWrongSlot,
        Mispost::NoBuffer | Mispost::Freed(_) => Sighting::PostedNoBuffer,
    });
    let message = context.namer()?.mispost(ring, request, mispost);
    if is_fatal {
        return Err(context.violation(ViolationKind::Requirement, message));
    }
    context.warn(call, || format!("{message}. The post succeeds all the same"));
    Ok(())
}
