//! The transport's headers, which are the same on every link layer.

use super::frame::Writer;
use super::mad::Mad;
use super::{Atomic, Body, Packet, Remote, Syndrome, rnr_nanoseconds};
use crate::words::{duration, plural};

const BTH_BYTES: usize = 12;
pub(super) const ICRC_BYTES: usize = 4;

fn padding(packet: &Packet) -> usize {
    packet.payload.len().next_multiple_of(4) - packet.payload.len()
}

/// From the BTH to the end of the ICRC.
pub(super) fn length(packet: &Packet) -> usize {
    let mut extensions = Writer::default();
    write_extensions(&mut extensions, &packet.body);
    BTH_BYTES + extensions.frame.bytes.len() + packet.payload.len() + padding(packet) + ICRC_BYTES
}

pub(super) fn write(writer: &mut Writer, packet: &Packet) {
    let opcode = packet.opcode();
    writer
        .layer("BTH", "Base transport header")
        .described("Opcode", 8, opcode.into(), || match packet.body {
            Body::Acknowledge { .. } => format!("{opcode:#x}: RC Acknowledge"),
            Body::Datagram { .. } => format!("{opcode:#x}: UD SEND Only"),
            _ => format!("{opcode:#x}: {} {}", packet.service.name(), packet.name()),
        })
        .decimal("Solicited event", 1, packet.solicited)
        .decimal("Migrated", 1, false)
        .decimal("Pad count", 2, padding(packet) as u8)
        .decimal("Version", 4, 0u8)
        .hex("P_Key", 16, packet.pkey)
        .reserved(8)
        .hex("Destination QP", 24, packet.destination_qp)
        .decimal("ACK request", 1, packet.ack_request)
        .reserved(7)
        .decimal("PSN", 24, packet.psn);
    write_extensions(writer, &packet.body);
    if let Some(mad) = Mad::of(packet) {
        mad.write(writer);
    } else if !packet.payload.is_empty() && !super::ipoib::write(writer, packet) {
        let length = || plural(packet.payload.len() as u64, "byte");
        writer.layer("Payload", "The message's bytes").raw("Data", &packet.payload, length);
    }
    if padding(packet) > 0 {
        writer.raw("Padding", &[0; 3][..padding(packet)], || plural(padding(packet) as u64, "byte"));
    }
}

fn write_extensions(writer: &mut Writer, body: &Body) {
    match *body {
        Body::Send { .. } | Body::Write { target: None, .. } => {}
        Body::Datagram { qkey, source_qp, .. } => {
            writer.layer("DETH", "Datagram header").hex("Q_Key", 32, qkey).reserved(8).hex(
                "Source QP",
                24,
                source_qp,
            );
        }
        Body::Write { target: Some(remote), .. } | Body::ReadRequest(remote) => write_reth(writer, remote),
        Body::ReadResponse { part, msn } => {
            if part.starts() || part.ends() {
                write_aeth(writer, Syndrome::Ack, msn);
            }
        }
        Body::Atomic { address, rkey, operation } => {
            let (operand, compare) = match operation {
                Atomic::CompareSwap { compare, swap } => (swap, compare),
                Atomic::FetchAdd { add } => (add, 0),
            };
            writer
                .layer("AtomicETH", "Atomic header")
                .hex("Address", 64, address)
                .hex("R_Key", 32, rkey)
                .decimal("Swap or add", 64, operand)
                .decimal("Compare", 64, compare);
        }
        Body::Acknowledge { syndrome, msn } => write_aeth(writer, syndrome, msn),
        Body::AtomicAcknowledge { original, msn } => {
            write_aeth(writer, Syndrome::Ack, msn);
            writer.layer("AtomicAckETH", "Atomic result").decimal("Original value", 64, original);
        }
    }
    if let Some(immediate) = body.immediate() {
        writer.layer("ImmDt", "Immediate data").hex("Value", 32, immediate);
    }
}

fn write_reth(writer: &mut Writer, remote: Remote) {
    writer
        .layer("RETH", "RDMA header")
        .hex("Address", 64, remote.address)
        .hex("R_Key", 32, remote.rkey)
        .decimal("Length", 32, remote.length);
}

fn write_aeth(writer: &mut Writer, syndrome: Syndrome, msn: u32) {
    let meaning = || match syndrome {
        Syndrome::Rnr(timer) => {
            format!("{:#x}: RNR NAK, wait {}", syndrome.code(), duration(rnr_nanoseconds(timer)))
        }
        _ => format!("{:#x}: {}", syndrome.code(), syndrome.name()),
    };
    writer
        .layer("AETH", "Acknowledgement header")
        .described("Syndrome", 8, syndrome.code().into(), meaning)
        .decimal("Messages done (MSN)", 24, msn);
}
