//! The bytes of one object, with a shadow bit for each bit that was never set.
//!
//! A small object is one flat chunk. A large one is a tree of pages in which a stretch of equal bytes
//! is a single node, so that filling a gigabyte touches only the two ends.

use std::cell::Cell;
use std::hash::Hasher;
use std::ops::Range;
use std::rc::Rc;

use siphasher::sip128::{Hasher128, SipHasher13};

const PAGE_BITS: u32 = 12;
const PAGE_BYTES: u64 = 1 << PAGE_BITS;
const FANOUT_BITS: u32 = 6;
const FANOUT: usize = 1 << FANOUT_BITS;
/// A branch counts as half of what it takes, as a page does. It is the same on every platform.
const BRANCH_BYTES: u64 = 512;

/// Up to eight bytes, with a mask of the bits among them that were never set.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Word {
    pub value: u64,
    pub undefined: u64,
}

/// One byte and its shadow, repeated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fill {
    pub byte: u8,
    pub undefined: u8,
}

impl Fill {
    pub(crate) const ZERO: Fill = Fill::of(0);
    pub(crate) const UNINITIALISED: Fill = Fill { byte: 0, undefined: 0xff };

    pub(crate) const fn of(byte: u8) -> Fill {
        Fill { byte, undefined: 0 }
    }
}

/// A stretch of memory as it is stored.
#[derive(Clone, Copy)]
pub(crate) enum Run<'a> {
    Uniform { fill: Fill, length: u64 },
    Bytes { bytes: &'a [u8], undefined: &'a [u8] },
}

impl Run<'_> {
    pub(crate) fn length(&self) -> u64 {
        match self {
            Run::Uniform { length, .. } => *length,
            Run::Bytes { bytes, .. } => bytes.len() as u64,
        }
    }

    /// The byte at `index`, which is less than the length.
    #[inline]
    pub(crate) fn at(&self, index: u64) -> Fill {
        match self {
            Run::Uniform { fill, .. } => *fill,
            Run::Bytes { bytes, undefined } => {
                Fill { byte: bytes[index as usize], undefined: undefined[index as usize] }
            }
        }
    }
}

/// Some bytes of one chunk, and as many shadows.
pub(crate) struct Bytes<'a>(pub(super) &'a [u8], pub(super) &'a [u8]);
pub(crate) struct BytesMut<'a>(pub(super) &'a mut [u8], pub(super) &'a mut [u8]);

impl Bytes<'_> {
    /// The first `N` bytes, if there are so many. A wider access that overlaps a recent store would stall.
    #[inline(always)]
    pub(crate) fn word<const N: usize>(&self) -> Option<Word> {
        let (mut value, mut undefined) = ([0; 8], [0; 8]);
        *value.first_chunk_mut()? = *self.0.first_chunk::<N>()?;
        *undefined.first_chunk_mut()? = *self.1.first_chunk::<N>()?;
        Some(Word { value: u64::from_le_bytes(value), undefined: u64::from_le_bytes(undefined) })
    }
}

impl BytesMut<'_> {
    #[inline(always)]
    pub(super) fn length(&self) -> usize {
        self.0.len()
    }

    /// Copies the first `length` bytes, if both have so many.
    pub(super) fn copy(&mut self, from: &Bytes<'_>, length: usize) -> Option<()> {
        self.0.get_mut(..length)?.copy_from_slice(from.0.get(..length)?);
        self.1.get_mut(..length)?.copy_from_slice(from.1.get(..length)?);
        Some(())
    }

    /// Sets the first `N` bytes, if there are so many.
    #[inline(always)]
    pub(crate) fn set_word<const N: usize>(&mut self, word: Word) -> Option<()> {
        *self.0.first_chunk_mut::<N>()? = *word.value.to_le_bytes().first_chunk()?;
        *self.1.first_chunk_mut::<N>()? = *word.undefined.to_le_bytes().first_chunk()?;
        Some(())
    }
}

/// Bytes, then their shadows.
#[derive(Clone, Default)]
pub(super) struct Chunk(Vec<u8>);

impl Chunk {
    #[inline(always)]
    fn reset(&mut self, length: usize, fill: Fill) {
        self.0.clear();
        // Most locals are a few words, for which a call to `memset` costs more than the bytes.
        if length.is_multiple_of(4) && length <= 32 && 2 * length <= self.0.capacity() {
            for byte in [fill.byte, fill.undefined] {
                for _ in 0..length / 4 {
                    self.0.extend_from_slice(&[byte; 4]);
                }
            }
            return;
        }
        self.0.reserve_exact(2 * length);
        self.0.resize(length, fill.byte);
        self.0.resize(2 * length, fill.undefined);
    }

    #[inline(always)]
    fn length(&self) -> usize {
        self.0.len() / 2
    }

    #[inline(always)]
    fn bytes(&self, range: Range<usize>) -> Option<Bytes<'_>> {
        let (bytes, undefined) = self.0.split_at(self.0.len() / 2);
        Some(Bytes(bytes.get(range.clone())?, undefined.get(range)?))
    }

    #[inline(always)]
    fn bytes_mut(&mut self, range: Range<usize>) -> Option<BytesMut<'_>> {
        let half = self.0.len() / 2;
        let (bytes, undefined) = self.0.split_at_mut(half);
        Some(BytesMut(bytes.get_mut(range.clone())?, undefined.get_mut(range)?))
    }

    /// Touches just `size` bytes: a wider access that overlaps a recent store stalls the processor.
    #[inline(always)]
    fn word(&self, at: usize, size: u8) -> u64 {
        let mut word = [0; 8];
        word[..size.into()].copy_from_slice(&self.0[at..at + usize::from(size)]);
        u64::from_le_bytes(word)
    }

    #[inline(always)]
    fn set_word(&mut self, at: usize, size: u8, value: u64) {
        self.0[at..at + usize::from(size)].copy_from_slice(&value.to_le_bytes()[..size.into()]);
    }

    #[inline(always)]
    fn load(&self, at: usize, size: u8) -> Word {
        let shadow = self.0.len() / 2 + at;
        Word { value: self.word(at, size), undefined: self.word(shadow, size) }
    }

    #[inline(always)]
    fn store(&mut self, at: usize, size: u8, word: Word) {
        self.set_word(at, size, word.value);
        self.set_word(self.0.len() / 2 + at, size, word.undefined);
    }

    fn run(&self, at: usize, most: u64) -> Run<'_> {
        let end = at + most.min((self.length() - at) as u64) as usize;
        let (bytes, undefined) = self.0.split_at(self.0.len() / 2);
        Run::Bytes { bytes: &bytes[at..end], undefined: &undefined[at..end] }
    }

    fn halves(&mut self, at: usize, length: usize) -> (&mut [u8], &mut [u8]) {
        let half = self.0.len() / 2;
        let (bytes, undefined) = self.0.split_at_mut(half);
        (&mut bytes[at..at + length], &mut undefined[at..at + length])
    }

    fn fill(&mut self, at: usize, length: usize, fill: Fill) {
        let (bytes, undefined) = self.halves(at, length);
        bytes.fill(fill.byte);
        undefined.fill(fill.undefined);
    }

    fn write(&mut self, at: usize, source: &[u8], shadow: Option<&[u8]>) {
        let (bytes, undefined) = self.halves(at, source.len());
        bytes.copy_from_slice(source);
        match shadow {
            Some(shadow) => undefined.copy_from_slice(shadow),
            None => undefined.fill(0),
        }
    }

    fn digest(&self) -> u128 {
        let (bytes, undefined) = self.0.split_at(self.0.len() / 2);
        digest(|hasher| {
            hasher.write(bytes);
            if undefined.iter().fold(0, |any, shadow| any | shadow) != 0 {
                hasher.write(undefined);
            }
        })
    }
}

/// The part of a page from `offset` to the end of the page or of its object.
#[inline(always)]
fn rest_of_page(offset: u64, size: u64) -> Option<Range<usize>> {
    let (start, left) = (offset % PAGE_BYTES, size.checked_sub(offset)?);
    Some(start as usize..(start + left).min(PAGE_BYTES) as usize)
}

#[inline(always)]
fn mask(size: u8) -> u64 {
    u64::MAX >> ((64 - 8 * u32::from(size)) & 63)
}

pub(crate) fn digest(feed: impl FnOnce(&mut SipHasher13)) -> u128 {
    let mut hasher = SipHasher13::new();
    feed(&mut hasher);
    hasher.finish128().as_u128()
}

/// A value with its digest, which is forgotten whenever the value is borrowed for writing.
#[derive(Clone)]
pub(crate) struct Hashed<T> {
    value: T,
    /// Zero until it is computed.
    digest: Cell<u128>,
}

impl<T: Clone> Hashed<T> {
    pub(crate) fn new(value: T) -> Rc<Hashed<T>> {
        Rc::new(Hashed { value, digest: Cell::new(0) })
    }

    #[inline(always)]
    pub(crate) fn edit(this: &mut Rc<Hashed<T>>) -> &mut T {
        let this = Rc::make_mut(this);
        this.digest.set(0);
        &mut this.value
    }

    /// As `edit`, unless that would have to copy the value.
    #[inline(always)]
    pub(super) fn edit_unshared(this: &mut Rc<Hashed<T>>) -> Option<&mut T> {
        let this = Rc::get_mut(this)?;
        this.digest.set(0);
        Some(&mut this.value)
    }

    #[inline]
    pub(crate) fn cached(&self, compute: impl FnOnce(&T) -> u128) -> u128 {
        if self.digest.get() == 0 {
            self.digest.set(compute(&self.value));
        }
        self.digest.get()
    }
}

impl<T> std::ops::Deref for Hashed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

/// A part of a large object. Methods take `bits`: the node covers `1 << bits` bytes.
#[derive(Clone)]
pub(super) enum Node {
    Uniform(Fill),
    Page(Rc<Hashed<Chunk>>),
    Branch(Rc<Hashed<Vec<Node>>>),
}

impl Node {
    /// The page or uniform node that holds `offset`, and how many bytes it covers.
    #[inline(always)]
    fn leaf(&self, mut bits: u32, offset: u64) -> (&Node, u64) {
        let mut node = self;
        while let Node::Branch(children) = node {
            bits -= FANOUT_BITS;
            node = &children[(offset >> bits) as usize % FANOUT];
        }
        (node, 1 << bits)
    }

    #[inline(always)]
    fn unshared_page(&mut self, mut bits: u32, offset: u64) -> Option<&mut Chunk> {
        let mut node = self;
        while let Node::Branch(children) = node {
            bits -= FANOUT_BITS;
            node = Hashed::edit_unshared(children)?.get_mut((offset >> bits) as usize % FANOUT)?;
        }
        if let Node::Page(page) = node { Hashed::edit_unshared(page) } else { None }
    }

    /// Gives a uniform node bytes or children of its own.
    #[cold]
    fn split(&mut self, bits: u32, fill: Fill, touched: &mut u64) {
        *self = if bits == PAGE_BITS {
            let mut chunk = Chunk::default();
            chunk.reset(PAGE_BYTES as usize, fill);
            *touched += PAGE_BYTES;
            Node::Page(Hashed::new(chunk))
        } else {
            *touched += BRANCH_BYTES;
            Node::Branch(Hashed::new(vec![Node::Uniform(fill); FANOUT]))
        };
    }

    fn page_mut(&mut self, mut bits: u32, offset: u64, touched: &mut u64) -> &mut Chunk {
        let mut node = self;
        loop {
            match node {
                Node::Uniform(fill) => {
                    let fill = *fill;
                    node.split(bits, fill, touched);
                }
                Node::Page(page) => return Hashed::edit(page),
                Node::Branch(children) => {
                    bits -= FANOUT_BITS;
                    node = &mut Hashed::edit(children)[(offset >> bits) as usize % FANOUT];
                }
            }
        }
    }

    /// Fills `start..end`, counted from the start of this node.
    fn fill(&mut self, bits: u32, start: u64, end: u64, fill: Fill, touched: &mut u64) {
        if end - start == 1 << bits {
            *touched -= self.touched();
            *self = Node::Uniform(fill);
            return;
        }
        match self {
            Node::Uniform(old) if *old == fill => {}
            Node::Uniform(old) => {
                let old = *old;
                self.split(bits, old, touched);
                self.fill(bits, start, end, fill, touched);
            }
            Node::Page(page) => Hashed::edit(page).fill(start as usize, (end - start) as usize, fill),
            Node::Branch(children) => {
                let (children, bits) = (Hashed::edit(children), bits - FANOUT_BITS);
                for index in start >> bits..=(end - 1) >> bits {
                    let first = index << bits;
                    let (from, to) = (start.saturating_sub(first), (end - first).min(1 << bits));
                    children[index as usize].fill(bits, from, to, fill, touched);
                }
            }
        }
    }

    pub(super) fn touched(&self) -> u64 {
        match self {
            Node::Uniform(_) => 0,
            Node::Page(_) => PAGE_BYTES,
            Node::Branch(children) => BRANCH_BYTES + children.iter().map(Node::touched).sum::<u64>(),
        }
    }

    fn digest(&self) -> u128 {
        match self {
            Node::Uniform(fill) => u128::from(u16::from_le_bytes([fill.byte, fill.undefined])),
            Node::Page(page) => page.cached(Chunk::digest),
            Node::Branch(children) => children.cached(|children| {
                digest(|hasher| children.iter().for_each(|child| hasher.write(&child.digest().to_le_bytes())))
            }),
        }
    }
}

/// Offsets are checked by the caller. `touched` is the running count of bytes that take real memory.
#[derive(Clone)]
pub(super) enum Contents {
    Flat(Chunk),
    Paged { root: Node, bits: u32 },
}

impl Default for Contents {
    fn default() -> Contents {
        Contents::Flat(Chunk::default())
    }
}

impl Contents {
    /// Starts again with `size` bytes, keeping the buffer if it can.
    #[inline(always)]
    pub(super) fn reset(&mut self, size: u64, fill: Fill) {
        match self {
            Contents::Flat(chunk) if size <= PAGE_BYTES => chunk.reset(size as usize, fill),
            _ => *self = Contents::new(size, fill),
        }
    }

    pub(super) fn new(size: u64, fill: Fill) -> Contents {
        if size <= PAGE_BYTES {
            let mut chunk = Chunk::default();
            chunk.reset(size as usize, fill);
            return Contents::Flat(chunk);
        }
        let levels = (size.next_power_of_two().ilog2() - PAGE_BITS).div_ceil(FANOUT_BITS);
        Contents::Paged { root: Node::Uniform(fill), bits: PAGE_BITS + levels * FANOUT_BITS }
    }

    /// Leaves no bytes to reach, which is how the quick accesses know a dead object. A small buffer is kept.
    #[inline(always)]
    pub(super) fn discard(&mut self, keeps_buffer: bool) {
        match self {
            Contents::Flat(chunk) if keeps_buffer => chunk.0.clear(),
            _ => *self = Contents::default(),
        }
    }

    /// What is stored in one piece from `offset` on, in an object of `size` bytes. Any offset may be asked for.
    #[inline(always)]
    pub(super) fn bytes_at(&self, offset: u64, size: u64) -> Option<Bytes<'_>> {
        match self {
            Contents::Flat(chunk) => chunk.bytes(usize::try_from(offset).ok()?..chunk.length()),
            Contents::Paged { root, bits } => match root.leaf(*bits, offset).0 {
                Node::Page(page) => page.bytes(rest_of_page(offset, size)?),
                _ => None,
            },
        }
    }

    #[inline(always)]
    pub(super) fn unshared_bytes_at(&mut self, offset: u64, size: u64) -> Option<BytesMut<'_>> {
        match self {
            Contents::Flat(chunk) => chunk.bytes_mut(usize::try_from(offset).ok()?..chunk.length()),
            Contents::Paged { root, bits } => {
                let range = rest_of_page(offset, size)?;
                root.unshared_page(*bits, offset)?.bytes_mut(range)
            }
        }
    }

    #[inline(always)]
    pub(super) fn load(&self, offset: u64, size: u8) -> Word {
        match self {
            Contents::Flat(chunk) => chunk.load(offset as usize, size),
            Contents::Paged { root, bits } if offset % PAGE_BYTES + u64::from(size) <= PAGE_BYTES => {
                Self::load_in_page(root, *bits, offset, size)
            }
            Contents::Paged { root, bits } => Self::load_across_pages(root, *bits, offset, size),
        }
    }

    #[cold]
    fn load_across_pages(root: &Node, bits: u32, offset: u64, size: u8) -> Word {
        let room = PAGE_BYTES - offset % PAGE_BYTES;
        let low = Self::load_in_page(root, bits, offset, room as u8);
        let high = Self::load_in_page(root, bits, offset + room, size - room as u8);
        Word {
            value: low.value | high.value << (8 * room),
            undefined: low.undefined | high.undefined << (8 * room),
        }
    }

    #[inline(always)]
    fn load_in_page(root: &Node, bits: u32, offset: u64, size: u8) -> Word {
        let repeat = |byte| u64::from_le_bytes([byte; 8]) & mask(size);
        match root.leaf(bits, offset).0 {
            Node::Uniform(fill) => Word { value: repeat(fill.byte), undefined: repeat(fill.undefined) },
            Node::Page(page) => page.load((offset % PAGE_BYTES) as usize, size),
            Node::Branch(_) => unreachable!("a leaf is not a branch"),
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, offset: u64, size: u8, word: Word, touched: &mut u64) {
        match self {
            Contents::Flat(chunk) => chunk.store(offset as usize, size, word),
            Contents::Paged { root, bits } if offset % PAGE_BYTES + u64::from(size) <= PAGE_BYTES => {
                root.page_mut(*bits, offset, touched).store((offset % PAGE_BYTES) as usize, size, word);
            }
            Contents::Paged { .. } => {
                let (bytes, shadow) = (word.value.to_le_bytes(), word.undefined.to_le_bytes());
                self.write(offset, &bytes[..size.into()], Some(&shadow[..size.into()]), touched);
            }
        }
    }

    /// The run that starts at `offset`, cut to `most` bytes.
    pub(super) fn run(&self, offset: u64, most: u64) -> Run<'_> {
        match self {
            Contents::Flat(chunk) => chunk.run(offset as usize, most),
            Contents::Paged { root, bits } => match root.leaf(*bits, offset) {
                (Node::Uniform(fill), covered) => {
                    Run::Uniform { fill: *fill, length: most.min(covered - offset % covered) }
                }
                (Node::Page(page), _) => page.run((offset % PAGE_BYTES) as usize, most),
                (Node::Branch(_), _) => unreachable!("a leaf is not a branch"),
            },
        }
    }

    /// Equal uniform runs are joined, so that copying them elsewhere splits no page between them.
    pub(super) fn runs(&self, mut offset: u64, length: u64) -> impl Iterator<Item = Run<'_>> {
        let end = offset + length;
        std::iter::from_fn(move || {
            let mut run = (offset < end).then(|| self.run(offset, end - offset))?;
            offset += run.length();
            while offset < end
                && let Run::Uniform { fill, length } = &mut run
                && let Run::Uniform { fill: next, length: more } = self.run(offset, end - offset)
                && next == *fill
            {
                *length += more;
                offset += more;
            }
            Some(run)
        })
    }

    /// Without a shadow, the bytes count as initialised.
    pub(super) fn write(&mut self, offset: u64, bytes: &[u8], shadow: Option<&[u8]>, touched: &mut u64) {
        match self {
            Contents::Flat(chunk) => chunk.write(offset as usize, bytes, shadow),
            Contents::Paged { root, bits } => {
                let mut done = 0;
                while done < bytes.len() {
                    let at = offset + done as u64;
                    let within = (at % PAGE_BYTES) as usize;
                    let part = done..bytes.len().min(done + PAGE_BYTES as usize - within);
                    done = part.end;
                    let shadow = shadow.map(|shadow| &shadow[part.clone()]);
                    root.page_mut(*bits, at, touched).write(within, &bytes[part], shadow);
                }
            }
        }
    }

    pub(super) fn fill(&mut self, offset: u64, length: u64, fill: Fill, touched: &mut u64) {
        match self {
            _ if length == 0 => {}
            Contents::Flat(chunk) => chunk.fill(offset as usize, length as usize, fill),
            Contents::Paged { root, bits } => root.fill(*bits, offset, offset + length, fill, touched),
        }
    }

    #[inline(always)]
    pub(super) fn touched(&self) -> u64 {
        match self {
            Contents::Flat(chunk) => chunk.length() as u64,
            Contents::Paged { root, .. } => root.touched(),
        }
    }

    pub(super) fn digest(&self) -> u128 {
        match self {
            Contents::Flat(chunk) => chunk.digest(),
            Contents::Paged { root, .. } => root.digest(),
        }
    }
}
