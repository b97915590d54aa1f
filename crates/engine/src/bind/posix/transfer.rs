//! Reading and writing, whatever the descriptor leads to.

use cvm::{Flow, Obstacle};
use siphasher::sip128::SipHasher13;

use super::sockets::{RECEIVE_TIMEOUT, SEND_TIMEOUT, socket_at};
use super::{Answer, Kernel, fail, files, past_limit, signals, system_calls, unmodelled};
use crate::bind::Native;
use crate::errno::{EAGAIN, EBADF, ECONNRESET, EINVAL, ENOTCONN, EPIPE, ESPIPE};
use crate::event::Event;
use crate::os::tcp::{SocketId, SocketOption};
use crate::os::{Device, Ready, Source};
use crate::words::plural;

pub(super) const NATIVES: &[Native] = system_calls! {
    "sys/socket.h" {
        "ssize_t send(int, const void *, size_t, int)" => send;
        "ssize_t sendto(int, const void *, size_t, int, const struct sockaddr *, socklen_t)" => send;
        "ssize_t recv(int, void *, size_t, int)" => receive;
        "ssize_t recvfrom(int, void *, size_t, int, struct sockaddr *, socklen_t *)" => |k| {
            let count = receive(k)?;
            if k.arg(4)? == 0 { Ok(count) } else { k.put_sized(4, &[]).and(Ok(count)) }
        };
    }
    "sys/uio.h" {
        "ssize_t readv(int, const struct iovec *, int)" => scatter;
        "ssize_t writev(int, const struct iovec *, int)" => |k| write_all(k, &pieces(k)?, 0);
    }
    "unistd.h" {
        "ssize_t pread(int, void *, size_t, off_t)" => |k| {
            let (key, offset) = place_in_file(k)?;
            let bytes = files::read(k, key, clamped(k.arg(2)?), Some(offset))?;
            k.put(k.arg(1)?, &bytes).and(Ok(bytes.len() as u64))
        };
        "ssize_t pwrite(int, const void *, size_t, off_t)" => |k| {
            let (key, offset) = place_in_file(k)?;
            files::write(k, key, &k.call.memory().read(k.arg(1)?, k.arg(2)?)?, Some(offset))
        };
    }
    "sys/eventfd.h" {
        "int eventfd_read(int, eventfd_t *)" => |k| read(k, k.number(0)?, 8, 0).and_then(|bytes| k.put(k.arg(1)?, &bytes));
        "int eventfd_write(int, eventfd_t)" => |k| write(k, k.number(0)?, &k.arg(1)?.to_le_bytes(), 0).and(Ok(0));
    }
};

const MSG_PEEK: i32 = 2;
const MSG_DONTWAIT: i32 = 0x40;
const MSG_WAITALL: i32 = 0x100;
const MSG_NOSIGNAL: i32 = 0x4000;
const MSG_MORE: i32 = 0x8000;

/// The most that one step of a transfer moves, and that all sockets together hold.
const MOST_BYTES: usize = 64 << 20;

fn clamped(length: u64) -> usize {
    length.min(MOST_BYTES as u64) as usize
}

fn place_in_file(k: &Kernel) -> Result<(u32, u64), Obstacle> {
    match (k.descriptor(k.number(0)?)?.source, k.arg(3)?) {
        (_, offset) if (offset as i64) < 0 => fail(EINVAL),
        (Source::File(key), offset) => Ok((key, offset)),
        (Source::Device(_), _) => unmodelled("pread or pwrite on a device"),
        _ => fail(ESPIPE),
    }
}

/// How long a call on a socket may wait. `None` is for ever.
pub(super) fn patience(k: &Kernel, source: Source, option: SocketOption, flags: i32) -> Option<u64> {
    let Source::Socket(id) = source else { return None };
    let timeout = k.context.tcp.socket(id).options.get(&option).copied().filter(|&timeout| timeout > 0);
    if flags & MSG_DONTWAIT != 0 { Some(0) } else { timeout }
}

fn peer_name(k: &Kernel, id: SocketId) -> String {
    let host = k.context.tcp.socket(id).remote.and_then(|remote| k.names().host_at(remote.ip()));
    host.map_or("the peer", |host| k.names().name(host)).to_owned()
}

/// Gives up to `most` bytes, and none at the end.
pub(super) fn read(k: &mut Kernel, number: u32, most: usize, flags: i32) -> Result<Vec<u8>, Obstacle> {
    let source = k.descriptor(number)?.source;
    let (outcome, reason) = match source {
        Source::File(key) => return files::read(k, key, most, None),
        Source::Device(device) => return Ok(read_device(k, device, most)),
        Source::Output(_) | Source::PipeWriter(_) => return fail(EBADF),
        Source::Input => (k.system_mut().terminal.read(most), "standard input"),
        Source::PipeReader(key) => {
            (k.system_mut().pipes.entry(key).or_default().read(most), "data in a pipe")
        }
        Source::Counter(key) => (k.system_mut().counters.entry(key).or_default().read(most), "an eventfd"),
        Source::Socket(id) => {
            (k.context.tcp_mut().socket_mut(id).receive(most, flags & MSG_PEEK != 0), "data on a TCP socket")
        }
        _ => return unmodelled("reading the descriptor of a device or an event channel"),
    };
    match (outcome, source) {
        (Err(EAGAIN), _) => {
            Err(k.wait_for(number, Ready::IN, reason, patience(k, source, RECEIVE_TIMEOUT, flags)))
        }
        (Err(errno), Source::Socket(id)) => socket_failure(k, id, errno),
        (Ok(bytes), Source::Socket(id)) => {
            if k.context.sink.listening() {
                let clause = match (bytes.len(), peer_name(k, id)) {
                    (0, peer) => format!("finds that {peer} has no more to send over TCP"),
                    (count, peer) => {
                        format!("reads {} that {peer} sent over TCP", plural(count as u64, "byte"))
                    }
                };
                k.context.did(|| ("TCP read", clause));
            }
            Ok(bytes)
        }
        (outcome, _) => outcome.map_err(Obstacle::Errno),
    }
}

/// Random bytes differ from host to host, and are the same on every run.
fn read_device(k: &mut Kernel, device: Device, most: usize) -> Vec<u8> {
    match device {
        Device::Null => Vec::new(),
        Device::Zero => vec![0; most],
        Device::Random => {
            let (host, first) = (k.context.host, k.system().entropy_used);
            k.system_mut().entropy_used += most.div_ceil(16) as u64;
            let block = |index: u64| {
                let seed = u128::from(index) << 64 | host as u128;
                SipHasher13::new().hash(&seed.to_le_bytes()).as_u128().to_le_bytes()
            };
            (first..).flat_map(block).take(most).collect()
        }
    }
}

fn socket_failure<T>(k: &mut Kernel, id: SocketId, errno: i32) -> Result<T, Obstacle> {
    let peer = peer_name(k, id);
    let reason = match errno {
        EPIPE | ENOTCONN if k.context.tcp.socket(id).is_listening() => {
            "this is the listening socket; use the one that `accept` returned".into()
        }
        EPIPE | ENOTCONN if k.context.tcp.socket(id).remote.is_none() => "the socket is not connected".into(),
        EPIPE => format!("the connection to {peer} has been closed"),
        ECONNRESET => format!("{peer} closed its socket, or exited, without reading all that it was sent"),
        _ => return fail(errno),
    };
    k.refuse(errno, reason)
}

/// Takes some of `bytes`, and says how many.
pub(super) fn write(k: &mut Kernel, number: u32, bytes: &[u8], flags: i32) -> Answer {
    let source = k.descriptor(number)?.source;
    let (outcome, reason) = match source {
        Source::Output(descriptor) => {
            if !bytes.is_empty() && k.context.sink.wants_explanations() {
                k.context.sink.event(Event::Output {
                    host: k.context.host,
                    descriptor,
                    bytes: bytes.to_vec(),
                });
            }
            return Ok(bytes.len() as u64);
        }
        Source::File(key) => return files::write(k, key, bytes, None),
        Source::Device(_) => return Ok(bytes.len() as u64),
        Source::Input | Source::PipeReader(_) => return fail(EBADF),
        Source::PipeWriter(key) => {
            (k.system_mut().pipes.entry(key).or_default().write(bytes), "room in a pipe")
        }
        Source::Counter(key) => {
            (k.system_mut().counters.entry(key).or_default().write(bytes), "room in an eventfd")
        }
        Source::Socket(_) if k.context.tcp.unread_bytes() > MOST_BYTES => {
            return past_limit(format!(
                "the sockets hold more than {} MiB that nobody has read",
                MOST_BYTES >> 20
            ));
        }
        Source::Socket(id) => (k.context.tcp_mut().send(id, bytes), "its peer to read from a TCP socket"),
        _ => return unmodelled("writing to the descriptor of a device or an event channel"),
    };
    let failure = match (outcome, source) {
        (Ok(count), Source::Socket(id)) if k.context.sink.listening() => {
            let clause = format!("sends {} to {} over TCP", plural(count as u64, "byte"), peer_name(k, id));
            k.context.did(|| ("TCP write", clause));
            return Ok(count as u64);
        }
        (Ok(count), _) => return Ok(count as u64),
        (Err(EAGAIN), _) => {
            Err(k.wait_for(number, Ready::OUT, reason, patience(k, source, SEND_TIMEOUT, flags)))
        }
        (Err(errno), Source::Socket(id)) => socket_failure(k, id, errno),
        (Err(errno), _) => fail(errno),
    };
    if outcome == Err(EPIPE) && flags & MSG_NOSIGNAL == 0 {
        signals::raise_broken_pipe(k)?;
    }
    failure
}

/// Repeats `step` until it has moved `total` bytes or moves none. The count so far outlasts a wait as the phase.
fn persist(k: &mut Kernel, total: u64, mut step: impl FnMut(&mut Kernel, u64) -> Answer) -> Answer {
    let mut moved = k.call.phase();
    loop {
        match step(k, moved) {
            Ok(count) if count == 0 || moved + count >= total => return Ok(moved + count),
            Ok(count) => moved += count,
            Err(Obstacle::Flow(Flow::Wait { wait, .. })) => {
                return Err(Obstacle::Flow(Flow::Wait { wait, phase: moved }));
            }
            Err(Obstacle::Errno(_)) if moved > 0 => return Ok(moved),
            Err(obstacle) => return Err(obstacle),
        }
    }
}

/// Writes pieces of memory, each an address and a length, to the descriptor in the first argument.
fn write_all(k: &mut Kernel, pieces: &[(u64, u64)], flags: i32) -> Answer {
    let mut bytes = Vec::new();
    for &(address, length) in pieces {
        k.call.memory().check(address, length, false)?;
        if bytes.len() + clamped(length) >= MOST_BYTES {
            return past_limit(format!("one call writes {} MiB", MOST_BYTES >> 20));
        }
        bytes.extend(k.call.memory().read(address, length)?);
    }
    persist(k, bytes.len() as u64, |k, sent| {
        write(k, k.number(0)?, bytes.get(sent as usize..).unwrap_or_default(), flags)
    })
}

fn socket_flags(k: &mut Kernel) -> Result<i32, Obstacle> {
    socket_at(k)?;
    let flags = k.int(3)?;
    match flags & !(MSG_PEEK | MSG_DONTWAIT | MSG_WAITALL | MSG_NOSIGNAL | MSG_MORE) {
        0 if flags & MSG_PEEK != 0 && flags & MSG_WAITALL != 0 => unmodelled("MSG_PEEK with MSG_WAITALL"),
        0 => Ok(flags),
        others => unmodelled(format_args!("the socket flags {others:#x}")),
    }
}

fn send(k: &mut Kernel) -> Answer {
    let flags = socket_flags(k)?;
    write_all(k, &[(k.arg(1)?, k.arg(2)?)], flags)
}

fn receive(k: &mut Kernel) -> Answer {
    let (flags, buffer, length) = (socket_flags(k)?, k.arg(1)?, k.arg(2)?);
    persist(k, if flags & MSG_WAITALL != 0 { length } else { 0 }, |k, received| {
        let bytes = read(k, k.number(0)?, clamped(length - received), flags)?;
        k.put(buffer.saturating_add(received), &bytes).and(Ok(bytes.len() as u64))
    })
}

/// The array of `struct iovec` in the second and third arguments.
fn pieces(k: &Kernel) -> Result<Vec<(u64, u64)>, Obstacle> {
    let (array, count @ 0..=1024) = (k.arg(1)?, k.int(2)?) else { return fail(EINVAL) };
    (0..count as u64)
        .map(|index| Ok((k.get(array, 16 * index, 8)?, k.get(array, 16 * index + 8, 8)?)))
        .collect()
}

fn scatter(k: &mut Kernel) -> Answer {
    let pieces = pieces(k)?;
    let room = pieces.iter().fold(0u64, |room, (_, length)| room.saturating_add(*length));
    let bytes = read(k, k.number(0)?, clamped(room), 0)?;
    let mut rest = &bytes[..];
    for (address, length) in pieces {
        let (piece, after) = rest.split_at(clamped(length).min(rest.len()));
        k.put(address, piece)?;
        rest = after;
    }
    Ok(bytes.len() as u64)
}
