//! What a process's descriptors lead to on its own host: its terminal, files, pipes and event counters.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::{FileSystem, Ready};
use crate::errno::{EAGAIN, EINVAL, EPIPE};

const PIPE_BYTES: usize = 1 << 16;
/// A write up to this size is never split.
const ATOMIC_WRITE_BYTES: usize = 4096;

/// Standard input.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Terminal {
    /// What was typed at each time. Snapshots share it.
    typed: VecDeque<Rc<[u8]>>,
    /// How much of the first has been read.
    used: usize,
    /// Whether more may be typed.
    pub is_open: bool,
    /// Whether the program has looked for input since it ran out.
    pub is_wanted: bool,
}

impl Terminal {
    pub fn add(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.typed.push_back(bytes.into());
            self.is_wanted = false;
        }
    }

    pub fn unread(&self) -> usize {
        self.typed.iter().map(|piece| piece.len()).sum::<usize>() - self.used
    }

    pub fn is_readable(&self) -> bool {
        !self.typed.is_empty() || !self.is_open
    }

    pub fn read(&mut self, most: usize) -> Result<Vec<u8>, i32> {
        self.is_wanted = !self.is_readable();
        let Some(piece) = self.typed.front() else {
            return if self.is_open { Err(EAGAIN) } else { Ok(Vec::new()) };
        };
        let bytes: Vec<u8> = piece[self.used..].iter().take(most).copied().collect();
        self.used += bytes.len();
        if self.used == piece.len() {
            self.typed.pop_front();
            self.used = 0;
        }
        Ok(bytes)
    }
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Pipe {
    pub bytes: VecDeque<u8>,
    pub lacks_reader: bool,
    pub lacks_writer: bool,
}

impl Pipe {
    pub fn read(&mut self, most: usize) -> Result<Vec<u8>, i32> {
        if self.bytes.is_empty() && !self.lacks_writer && most > 0 {
            return Err(EAGAIN);
        }
        Ok(self.bytes.drain(..most.min(self.bytes.len())).collect())
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<usize, i32> {
        let count = bytes.len().min(PIPE_BYTES - self.bytes.len());
        if self.lacks_reader && !bytes.is_empty() {
            return Err(EPIPE);
        } else if count < bytes.len().min(ATOMIC_WRITE_BYTES) {
            return Err(EAGAIN);
        }
        self.bytes.extend(&bytes[..count]);
        Ok(count)
    }

    pub fn reader_readiness(&self) -> Ready {
        Ready::IN.only_if(!self.bytes.is_empty()) | Ready::HUNG_UP.only_if(self.lacks_writer)
    }

    pub fn writer_readiness(&self) -> Ready {
        Ready::OUT.only_if(self.bytes.len() + ATOMIC_WRITE_BYTES <= PIPE_BYTES)
            | Ready::ERROR.only_if(self.lacks_reader)
    }
}

/// An eventfd.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct Counter {
    pub value: u64,
    pub is_semaphore: bool,
}

impl Counter {
    pub fn read(&mut self, most: usize) -> Result<Vec<u8>, i32> {
        let taken = if self.is_semaphore { self.value.min(1) } else { self.value };
        match taken {
            _ if most < 8 => return Err(EINVAL),
            0 => return Err(EAGAIN),
            _ => self.value -= taken,
        }
        Ok(taken.to_le_bytes().into())
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<usize, i32> {
        let added =
            bytes.try_into().map(u64::from_le_bytes).ok().filter(|&added| added < u64::MAX).ok_or(EINVAL)?;
        self.value = self.value.checked_add(added).filter(|&sum| sum < u64::MAX).ok_or(EAGAIN)?;
        Ok(bytes.len())
    }

    pub fn readiness(&self) -> Ready {
        Ready::IN.only_if(self.value > 0) | Ready::OUT.only_if(self.value < u64::MAX - 1)
    }
}

/// One descriptor in an epoll set.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Watch {
    pub wanted: Ready,
    pub is_one_shot: bool,
    pub data: u64,
}

#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct System {
    pub terminal: Terminal,
    pub files: FileSystem,
    pub pipes: BTreeMap<u32, Pipe>,
    pub counters: BTreeMap<u32, Counter>,
    /// Each set, by descriptor.
    pub epolls: BTreeMap<u32, BTreeMap<u32, Watch>>,
    /// The signals whose action is not the default one.
    pub handlers: BTreeMap<i32, u64>,
    /// How many random words have been given out.
    pub entropy_used: u64,
}
