use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::*;
use crate::fault::FaultKind;
use crate::source::{FileId, Span};

const GIB: u64 = 1 << 30;

fn site(start: u32) -> Span {
    Span { file: FileId(0), start, end: start + 1 }
}

fn block(memory: &mut Memory, size: u64, fill: Fill) -> u64 {
    memory.allocate(0, &Shape::unnamed(size, site(1)), fill).unwrap().unwrap()
}

fn local(memory: &mut Memory, declared_at: u32) -> u64 {
    memory.push_local(0, &Shape::unnamed(8, site(declared_at))).unwrap()
}

fn hash(memory: &Memory) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(memory)
}

fn slot_count(memory: &Memory) -> usize {
    memory.arenas.iter().map(|arena| arena.slots.objects.len()).sum()
}

struct Seeded(u64);

impl Seeded {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) % limit
    }
}

#[test]
fn random_operations_agree_with_a_plain_array() {
    let mut random = Seeded(1);
    for size in [9, 4096, 4097, 20_000, 300_000] {
        let mut memory = Memory::default();
        let base = block(&mut memory, size, Fill::UNINITIALISED);
        let mut model: Vec<Option<u8>> = vec![None; size as usize];
        for _ in 0..600 {
            // Half of the operations start near the end of a page.
            let start = match random.below(2) {
                0 => random.below(size),
                _ => (random.below(size) | 0xff8).min(size - 1),
            };
            let reach = [8, 200, size][random.below(3) as usize];
            let length = 1 + random.below(reach.min(size - start));
            let (range, byte) = (start as usize..(start + length) as usize, random.below(3) as u8);
            match random.below(5) {
                0 => {
                    memory.fill(base + start, length, Fill::of(byte)).unwrap();
                    model[range.clone()].fill(Some(byte));
                }
                1 => {
                    memory.fill(base + start, length, Fill::UNINITIALISED).unwrap();
                    model[range.clone()].fill(None);
                }
                2 => {
                    let from = random.below(size - length + 1);
                    memory.copy(base + start, base + from, length).unwrap();
                    model.copy_within(from as usize..(from + length) as usize, range.start);
                }
                _ => {
                    let bytes: Vec<u8> = (0..length).map(|index| index as u8 ^ byte).collect();
                    match bytes.len() {
                        count @ ..=8 => {
                            let value = bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
                            memory.write_uint(base + start, count as u8, value).unwrap();
                        }
                        _ => memory.write(base + start, &bytes).unwrap(),
                    }
                    model.splice(range.clone(), bytes.into_iter().map(Some));
                }
            }
            let at = start.saturating_sub(3).min(size - 8);
            let word = model[at as usize..][..8]
                .iter()
                .try_rfold(0, |value, &byte| Some(value << 8 | u64::from(byte?)));
            assert_eq!(memory.read_uint(base + at, 8).ok(), word);
            assert_eq!(memory.is_initialised(base + start, length), model[range].iter().all(Option::is_some));
        }
        let bytes: Vec<u8> = model.iter().map(|byte| byte.unwrap_or(0)).collect();
        assert_eq!(memory.read(base, size).unwrap(), bytes);
        memory.free(base, site(2)).unwrap();
        assert_eq!(memory.touched, 0);
    }
}

#[test]
fn addresses_are_high_aligned_and_far_apart() {
    let mut memory = Memory::default();
    for size in [0, 1, 4096, 4097, 1 << 16, 1 << 20, 1 << 26, GIB] {
        let blocks: Vec<u64> = (0..20).map(|_| block(&mut memory, size, Fill::ZERO)).collect();
        for address in blocks {
            assert!((1 << 32..1 << 47).contains(&address) && address % 16 == 0);
            assert!(memory.load(address + size, 1).is_err() && memory.load(address - 1, 1).is_err());
            assert!(memory.load(address + 2 * size + 4096, 1).is_err());
        }
    }
    for alignment in (0..=30).map(|bits| 1 << bits) {
        let shape = Shape { alignment, ..Shape::unnamed(8, site(1)) };
        assert_eq!(memory.allocate(0, &shape, Fill::ZERO).unwrap().unwrap() % alignment, 0);
    }
}

#[test]
fn no_power_of_two_leads_from_one_small_block_to_another() {
    let mut memory = Memory::default();
    let blocks: Vec<u64> = (0..200).map(|_| block(&mut memory, 64, Fill::ZERO)).collect();
    for (address, bits) in blocks.iter().flat_map(|&address| (6..32).map(move |bits| (address, bits))) {
        assert!(memory.load(address + (1 << bits), 1).is_err());
    }
}

#[test]
fn any_address_and_length_is_refused_without_a_panic() {
    let mut memory = Memory::default();
    let base = block(&mut memory, 16, Fill::ZERO);
    for address in [0, 8, base - 1, base + 17, base ^ 1 << 40, function_address(3), 1 << 47, u64::MAX] {
        for length in [1, 8, 1 << 32, u64::MAX] {
            assert!(memory.read(address, length).is_err());
            assert!(memory.fill(address, length, Fill::ZERO).is_err());
            assert!(memory.copy(base, address, length).is_err());
        }
        assert!(memory.read_string(address).is_err());
    }
    assert!(memory.read(base + 8, u64::MAX).is_err());
}

#[test]
fn huge_blocks_cost_only_the_pages_that_differ() {
    let mut memory = Memory::default();
    let (first, second) = (block(&mut memory, 2 * GIB, Fill::ZERO), block(&mut memory, 2 * GIB, Fill::ZERO));
    memory.fill(first + 3, GIB, Fill::of(7)).unwrap();
    memory.copy(second + 100, first, GIB + 10).unwrap();
    assert_eq!(memory.read(second + GIB + 101, 4).unwrap(), [7, 7, 0, 0]);
    assert_eq!(memory.string_length(first + 3, u64::MAX), Ok(GIB));
    assert!(memory.touched < 64 << 10);
}

#[test]
fn an_impossible_size_is_refused_but_remembered() {
    let mut memory = Memory::default();
    assert_eq!(memory.allocate(0, &Shape::unnamed(u64::MAX, site(1)), Fill::ZERO), Ok(None));
    assert_eq!(memory.largest_request(), u64::MAX);
}

#[test]
fn touching_too_much_reaches_the_limit() {
    let mut memory = Memory::default();
    let base = block(&mut memory, GIB, Fill::ZERO);
    memory.touched += MAX_TOUCHED_BYTES - (1 << 20);
    let fault = (0..1024).find_map(|page| memory.write_uint(base + page * 4096, 1, 1).err()).unwrap();
    assert_eq!(fault.kind, FaultKind::Limit);
}

#[test]
fn slots_are_reused_and_old_pointers_stay_invalid() {
    let mut memory = Memory::default();
    let first = block(&mut memory, 32, Fill::ZERO);
    memory.free(first, site(2)).unwrap();
    for _ in 0..20_000 {
        let (address, variable) = (block(&mut memory, 32, Fill::ZERO), local(&mut memory, 5));
        assert!(memory.load(first, 1).unwrap_err().message.starts_with("use after free"));
        memory.pop_local(variable, site(6));
        memory.free(address, site(2)).unwrap();
    }
    assert!(slot_count(&memory) < 1100);
}

#[test]
fn a_clone_is_independent_and_the_hash_follows_the_contents() {
    for size in [16, GIB] {
        let mut memory = Memory::default();
        let base = block(&mut memory, size, Fill::UNINITIALISED);
        memory.write_uint(base, 4, 1).unwrap();
        let (before, mut clone) = (hash(&memory), memory.clone());
        clone.write_uint(base, 4, 2).unwrap();
        assert_eq!((memory.read_uint(base, 4), hash(&memory)), (Ok(1), before));
        assert_ne!(hash(&clone), before);
        clone.write_uint(base, 4, 1).unwrap();
        assert_eq!(hash(&clone), before);
        clone.write_uint(base + 8, 1, 0).unwrap();
        assert_ne!(hash(&clone), before, "an initialised zero differs from an uninitialised byte");
    }
}

#[test]
fn the_hash_leaves_out_dead_and_read_only_objects() {
    let mut memory = Memory::default();
    let before = hash(&memory);
    memory.define(&Shape::unnamed(8, site(1)), true).unwrap();
    let address = block(&mut memory, 8, Fill::ZERO);
    assert_ne!(hash(&memory), before);
    memory.free(address, site(2)).unwrap();
    assert_eq!(hash(&memory), before);
}

#[test]
fn the_order_in_which_threads_allocate_does_not_matter() {
    let allocate_in_order = |threads: [u32; 2]| {
        let mut memory = Memory::default();
        for thread in threads {
            memory.allocate(thread, &Shape::unnamed(8 + u64::from(thread), site(1)), Fill::ZERO).unwrap();
        }
        (hash(&memory), memory.heap_blocks().collect::<Vec<_>>())
    };
    assert_eq!(allocate_in_order([0, 1]), allocate_in_order([1, 0]));
}

#[test]
fn repeated_calls_cycle_through_few_states_yet_the_last_frame_is_dead() {
    let mut memory = Memory::default();
    let (mut hashes, mut last) = (BTreeSet::new(), 0);
    for _ in 0..100 {
        let variable = local(&mut memory, 5);
        assert!(memory.load(last, 1).is_err());
        hashes.insert(hash(&memory));
        memory.pop_local(variable, site(6));
        last = variable;
    }
    assert_eq!(hashes.len(), 2);
}

#[test]
fn a_dead_local_is_caught_whichever_two_variables_follow_it() {
    for (second, third) in (2..40).flat_map(|second| (2..40).map(move |third| (second, third))) {
        let mut memory = Memory::default();
        let dead = local(&mut memory, 1);
        memory.pop_local(dead, site(1));
        for declared_at in [second, third] {
            let variable = local(&mut memory, declared_at);
            assert!(memory.load(dead, 4).unwrap_err().message.starts_with("dead stack frame"));
            memory.pop_local(variable, site(1));
        }
    }
}
