//! How much of a memory is its own, and not shared with a clone.

use std::rc::Rc;

use super::Memory;
use super::arena::{Arena, Object};
use super::contents::{Contents, Node};

impl Memory {
    /// It takes time only for the parts that differ.
    pub(crate) fn bytes_apart_from(&self, other: &Memory) -> u64 {
        let of_arena = |(index, arena)| arena_bytes(arena, other.arenas.get(index));
        self.arenas.iter().enumerate().map(of_arena).sum()
    }
}

fn arena_bytes(arena: &Arena, other: Option<&Arena>) -> u64 {
    if other.is_some_and(|other| Rc::ptr_eq(&arena.slots, &other.slots)) {
        return 0;
    }
    let objects = &arena.slots.objects;
    let of_slot = |slot: usize| match other.and_then(|other| other.slots.objects.get(slot)) {
        Some(other) if Rc::ptr_eq(&objects[slot], other) => 0,
        other => object_bytes(&objects[slot], other.map(|other| &other.contents)),
    };
    size_of_val(&objects[..]) as u64 + (0..objects.len()).map(of_slot).sum::<u64>()
}

/// Each byte has a shadow.
fn object_bytes(object: &Object, other: Option<&Contents>) -> u64 {
    let own = match (&object.contents, other) {
        (Contents::Paged { root, .. }, Some(Contents::Paged { root: other, .. })) => node_bytes(root, other),
        (contents, _) => contents.touched(),
    };
    size_of::<Object>() as u64 + 2 * own
}

fn node_bytes(node: &Node, other: &Node) -> u64 {
    match (node, other) {
        (Node::Page(page), Node::Page(other)) if Rc::ptr_eq(page, other) => 0,
        (Node::Branch(children), Node::Branch(others)) if Rc::ptr_eq(children, others) => 0,
        (Node::Branch(children), Node::Branch(others)) => {
            children.iter().zip(others.iter()).map(|(child, other)| node_bytes(child, other)).sum()
        }
        _ => node.touched(),
    }
}
