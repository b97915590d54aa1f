//! How a lesson's harness brings the interfaces up and makes the peers talk.

use std::collections::{BTreeMap, BTreeSet};

use cvm::{Call, Fault, Flow, Wait, WaitOn};

use super::{Ipoib, exhausted, native};
use crate::bind::kernel::{CPUS, KernelThread};
use crate::bind::lab::from_harness;
use crate::bind::{Context, Native, Weight};
use crate::fabric::Fabric;
use crate::ipoib::{Interface, Node, RingId, Settings};
use crate::shared::Shared;
use crate::verbs::LinkLayer;
use crate::wire::ipoib::Datagram;
use crate::words::{duration, plural};

pub(super) const NATIVES: &[Native] = &[
    native(
        "void __lab_ipoib_up(const struct lab_ipoib *driver, u32 slots, u32 pieces, void (*worker)(void), \
         void (*napi)(void))",
        up,
    ),
    native("void lab_ipoib_resolve(const char *peer)", resolve),
    native("void lab_ipoib_send(const char *peer, u32 count, u32 bytes)", send),
    native("u32 lab_ipoib_missing(const char *peer)", missing),
    native("void lab_ipoib_idle(u32 seconds)", idle),
];

/// The most datagrams that one call sends.
const LONGEST_BURST: u64 = 256;

/// Opens the interfaces, calls the driver's set-up, and with an SRQ has it fill the one ring.
fn up(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    let set_up = call.memory().read_uint(call.arg(0)?, 8)?;
    if call.phase() == 0 {
        open(call, context)?;
        return Ok(Flow::Call { function: set_up, arguments: Vec::new(), phase: 1 });
    }
    let fill = context.ipoib()?.fill;
    context.admit_return(call, if call.phase() == 1 { set_up } else { fill })?;
    if call.phase() == 2 && call.checked_return()? as i32 != 0 {
        let message = "the driver has not filled the shared ring, so the interface cannot come up";
        return Err(context.violation(crate::violation::ViolationKind::Requirement, message.into()));
    }
    if call.phase() == 1 && context.ipoib()?.interface.srq.is_some() {
        let ring = context.mirror(call, RingId::Shared)?;
        return Ok(Flow::Call { function: fill, arguments: vec![ring], phase: 2 });
    }
    *context.ipoib_mut()?.lasting = call.memory().heap_blocks().map(|block| block.address).collect();
    Ok(Flow::Return(0))
}

fn open(call: &mut Call, context: &mut Context) -> Result<(), Fault> {
    let driver = call.arg(0)?;
    let field = |offset, size| call.memory().read_uint(driver + offset, size);
    let (fill, receive, workers, napi_cpu) =
        (field(8, 8)?, field(16, 8)?, field(24, 4)? as u32, field(28, 4)? as u32);
    let (has_srq, audits_posts) = (field(32, 1)? != 0, field(33, 1)? != 0);
    let (ring_size, pieces) = (call.arg(1)? as u32, call.arg(2)? as u32);
    let gaps = [
        (context.stack.ipoib.is_some(), "a second IPoIB interface on one host"),
        (context.host != 0, "a driver for IPoIB on any host but the first"),
        (context.adapter().link_layer() != LinkLayer::InfiniBand, "IPoIB on RoCE"),
        (
            !ring_size.is_power_of_two() || !(2..=Settings::MOST_SLOTS).contains(&ring_size),
            "a RING_SIZE other than a power of two from 2 to 8192",
        ),
        (!(1..=Settings::MOST_PIECES).contains(&pieces), "RX_PIECES outside 1 to 16"),
        (
            !(1..=CPUS).contains(&workers) || napi_cpu >= CPUS,
            "an interface with no worker, or on more than 8 CPUs",
        ),
    ];
    if let Some((_, gap)) = gaps.into_iter().find(|(applies, _)| *applies) {
        return Err(Fault::unmodelled(gap));
    }
    let settings = |host| Settings { ring_size, pieces, ..Settings::new(Fabric::ip_address(host)) };
    let interface =
        Interface::open(Settings { has_srq, ..settings(0) }, context.adapter_mut()).map_err(exhausted)?;
    let peers = (1..context.fabric.topology().hosts())
        .map(|host| {
            Node::open(settings(host), context.fabric.adapter_mut(host)).map(Shared::new).map_err(exhausted)
        })
        .collect::<Result<_, _>>()?;
    let mut start = |entry: usize, name: &str, cpu, is_softirq| {
        let thread = call.spawn(call.arg(entry)?, &[])?;
        *context.kernel_thread(thread) = KernelThread::new(name, cpu, is_softirq);
        Ok::<_, Fault>(thread)
    };
    let name = |cpu| if cpu == 0 { "cm-worker".into() } else { format!("cm-worker {}", cpu + 1) };
    let workers = (0..workers).map(|cpu| start(3, &name(cpu), cpu, false)).collect::<Result<_, _>>()?;
    let napi = start(4, "napi", napi_cpu, true)?;
    context.stack.ipoib = Some(Shared::new(Ipoib {
        interface: Shared::new(interface),
        peers: Shared::new(peers),
        fill,
        receive,
        workers,
        napi,
        audits_posts,
        mirrors: Shared::default(),
        in_hand: BTreeMap::new(),
        postings: BTreeMap::new(),
        lasting: Shared::default(),
        sightings: BTreeSet::new(),
    }));
    Ok(())
}

/// The host that the call's first argument names.
fn peer(call: &Call, context: &mut Context) -> Result<usize, Fault> {
    from_harness(call, context)?;
    context.weight = Weight::Shared;
    let name = call.memory().read_string(call.arg(0)?)?;
    let mut hosts = 1..=context.ipoib()?.peers.len();
    hosts.find(|&host| context.fabric.name(host).as_bytes() == name).ok_or_else(|| {
        Fault::unmodelled(format_args!(
            "`{}`, which is not among the scenario's peers",
            String::from_utf8_lossy(&name)
        ))
    })
}

fn resolve(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let host = peer(call, context)?;
    context.with_peer(host, |node, adapter| node.interface.resolve(adapter, Fabric::ip_address(0)))?;
    context.tell_of(|names| ("ARP".into(), format!("has {} look for {}", names.host(host), names.host(0))));
    Ok(Flow::Return(0))
}

fn send(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let (host, count, bytes) = (peer(call, context)?, call.arg(1)?, call.arg(2)?);
    if count > LONGEST_BURST || bytes > Datagram::MOST_BYTES as u64 {
        return Err(Fault::unmodelled(format_args!(
            "more than {LONGEST_BURST} packets at once, or one too long for IP"
        )));
    }
    // No byte is zero, so that a piece which was never written cannot pass for one that was.
    let mut payload = b"abcdefghijklmnopqrstuvwxyz".repeat(bytes.div_ceil(26) as usize);
    payload.truncate(bytes as usize);
    context.with_peer(host, |node, adapter| {
        let (interface, mut below) = node.on(adapter);
        (0..count).try_for_each(|_| interface.send(&mut below, Fabric::ip_address(0), payload.clone()))
    })?;
    context.tell_of(|names| {
        let (peer, packets) = (names.host(host), plural(count, "packet"));
        (format!("{peer} sends {count}"), format!("has {peer} send {packets} to {}", names.host(0)))
    });
    Ok(Flow::Return(0))
}

/// How many of a peer's datagrams have not gone up the stack intact.
fn missing(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    let host = peer(call, context)?;
    let ipoib = context.ipoib()?;
    let received = ipoib.interface.received.get(&Fabric::ip_address(host)).copied().unwrap_or(0);
    Ok(Flow::Return(ipoib.peers[host - 1].interface.sent.saturating_sub(received).into()))
}

/// Unlike a sleep, this lets time pass for every timer.
fn idle(call: &mut Call, context: &mut Context) -> Result<Flow, Fault> {
    from_harness(call, context)?;
    if call.phase() > 0 {
        return Ok(Flow::Return(0));
    }
    let nanoseconds = call.arg(0)?.saturating_mul(1_000_000_000);
    context.tell(|| ("silence".into(), format!("keeps the peers silent for {}", duration(nanoseconds))));
    Ok(Flow::Wait {
        wait: Wait { on: WaitOn::Host, timeout: Some(nanoseconds), reason: "time to pass" },
        phase: 1,
    })
}
