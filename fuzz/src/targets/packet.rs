//! The packet inspector, which decodes any payload that looks like a MAD, ARP or IP.

use arbitrary::{Result, Unstructured};
use engine::wire::{
    Atomic, Body, Capture, Gid, Grh, LinkLayer, Packet, Part, Remote, Route, Service, Syndrome,
};

use crate::repository;

/// An input is these many bytes that choose the headers, and then the payload.
const HEADER_BYTES: usize = 96;
const LARGEST_MTU: usize = 4096;

pub fn seeds() -> Vec<Vec<u8>> {
    let arp = [&[8, 6, 0, 0, 0, 32, 8, 0, 20, 4, 0, 1][..], &[1; 48]].concat();
    let ip = [&[8, 0, 0, 0, 0x45, 0, 0, 28, 0, 0, 0, 0, 64, 17, 0x7a, 0xd2][..], &[0; 16]].concat();
    let payloads = repository::mads().into_iter().chain(connection_messages()).chain([arp, ip]);
    payloads.map(|payload| [vec![0; HEADER_BYTES], payload].concat()).collect()
}

/// Each kind of the connection manager's, with an empty body.
pub fn connection_messages() -> impl Iterator<Item = Vec<u8>> {
    (0x10..=0x16).map(|attribute| [&[1, 7, 2, 3][..], &[0; 13], &[attribute], &[0; 238]].concat())
}

fn packet(draw: &mut Unstructured, payload: &[u8]) -> Result<Packet> {
    let (kind, network) = (draw.int_in_range(0..=7)?, draw.int_in_range(0..=4)?);
    let (destination_qp, part) = (draw.arbitrary()?, *draw.choose(&[Part::Only, Part::First, Part::Last])?);
    let (immediate, number, wide) = (draw.arbitrary()?, draw.arbitrary()?, draw.arbitrary()?);
    let remote = Remote { address: wide, rkey: number, length: draw.arbitrary()? };
    let body = match kind {
        0 => Body::Datagram { qkey: number, source_qp: draw.arbitrary()?, immediate },
        1 => Body::Send { part, immediate },
        2 => Body::Write { part, target: Some(remote), immediate },
        3 => Body::ReadRequest(remote),
        4 => Body::ReadResponse { part, msn: number },
        5 => Body::Atomic { address: wide, rkey: number, operation: Atomic::FetchAdd { add: wide } },
        6 => Body::Acknowledge { syndrome: Syndrome::Rnr(draw.arbitrary()?), msn: number },
        _ => Body::AtomicAcknowledge { original: wide, msn: number },
    };
    let mut gid =
        || Ok(Gid(if network == 4 { 0xffff << 32 | 1_u128 } else { draw.arbitrary()? }.to_be_bytes()));
    let grh = Grh { source: gid()?, destination: gid()?, flow_label: number, ..Grh::default() };
    let (source, destination, service_level) = draw.arbitrary()?;
    let route = match network {
        0 | 1 => {
            Route::InfiniBand { source, destination, service_level, global: (network == 1).then_some(grh) }
        }
        2 => Route::RoceV1(grh),
        _ => Route::RoceV2 { ip: grh, source_port: source },
    };
    let (pkey, psn, solicited, ack_request) = draw.arbitrary()?;
    let service = if kind == 0 { Service::Ud } else { Service::Rc };
    Ok(Packet {
        route,
        service,
        pkey,
        destination_qp,
        psn,
        solicited,
        ack_request,
        body,
        payload: payload.into(),
    })
}

pub fn check(input: &[u8]) -> bool {
    let Some((headers, payload)) = input.split_at_checked(HEADER_BYTES) else { return false };
    let payload = &payload[..payload.len().min(LARGEST_MTU)];
    let Ok(packet) = packet(&mut Unstructured::new(headers), payload) else { return false };
    let frame = packet.frame();
    assert!(frame.bytes == packet.bytes() && !packet.name().is_empty());
    assert!(payload.is_empty() || frame.bytes.windows(payload.len()).any(|bytes| bytes == payload));
    for layer in &frame.layers {
        assert!(layer.bytes.end <= frame.bytes.len(), "{layer:?}");
        for field in &layer.fields {
            assert!(
                layer.bytes.start <= field.bytes.start && field.bytes.end <= layer.bytes.end,
                "{layer:?}"
            );
        }
    }
    let is_infiniband = matches!(packet.route, Route::InfiniBand { .. });
    let capture = Capture(if is_infiniband { LinkLayer::InfiniBand } else { LinkLayer::Roce });
    assert!(capture.record(0, &packet).ends_with(&frame.bytes));
    true
}
