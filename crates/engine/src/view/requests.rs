//! The work requests and address lists that a driver's C has, and who last wrote each of their fields.

use std::collections::BTreeMap;

use cvm::Instance;

use crate::bind::{id_text, layout};
use crate::event::Event;
use crate::words::plural;
use crate::world::{Thread, World};

/// The most of each that a picture holds.
const MOST_BOXES: usize = 3;
const MOST_ADDRESSES: u32 = 2;

/// A `struct ib_recv_wr`, or an array of `struct ib_sge`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Descriptor {
    pub name: String,
    /// The thread whose variables lead to it. `None` if it is static.
    pub owner: Option<String>,
    /// A request's id, or a list's addresses.
    pub cells: Vec<Cell>,
    /// Which of [`Rings::lists`](super::Rings::lists) a request points to.
    pub list: Option<usize>,
}

/// One field of a [`Descriptor`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    pub label: String,
    /// "slot 1", a buffer's name, or "unset".
    pub value: String,
    /// The actor that last wrote it, unless that was before the first step.
    pub writer: Option<String>,
    /// Whether no post has copied it since.
    pub is_pending: bool,
    pub changed: bool,
}

#[derive(Clone, PartialEq)]
struct Mark {
    value: Option<u64>,
    writer: Option<String>,
    position: usize,
    is_pending: bool,
}

/// Worked out from the steps, and no part of the state.
#[derive(Clone, Default)]
pub(super) struct Marks {
    by_address: BTreeMap<u64, Mark>,
    memory_version: u64,
    /// Sentences on how the last step got in another thread's way.
    pub remarks: Vec<String>,
}

struct Found {
    instance: Instance,
    /// The label and address of each field.
    fields: Vec<(String, u64)>,
}

/// The requests, and the lists.
fn find(world: &World) -> [Vec<Found>; 2] {
    let pieces = world.ipoib().map_or(0, |ipoib| ipoib.interface.settings.pieces.min(MOST_ADDRESSES));
    let request = |instance: Instance| Found {
        fields: vec![(".wr_id".into(), instance.address + layout::WR_ID)],
        instance,
    };
    let list = |mut instance: Instance| {
        // An array counts once, under its own name.
        match instance.name.strip_suffix("[0]") {
            Some(array) => instance.name = array.into(),
            None if instance.name.ends_with(']') => return None,
            None => {}
        }
        let field =
            |index| (format!("[{index}].addr"), instance.address + u64::from(index) * layout::SGE_BYTES);
        Some(Found { fields: (0..pieces).map(field).collect(), instance })
    };
    let machine = world.machine(0);
    [
        machine.instances("ib_recv_wr").into_iter().map(request).take(MOST_BOXES).collect(),
        machine.instances("ib_sge").into_iter().filter_map(list).take(MOST_BOXES).collect(),
    ]
}

impl Marks {
    /// The marks after `mover` has taken the step that leads to `position`.
    pub fn next(&self, mover: Option<&str>, events: &[Event], position: usize, world: &World) -> Self {
        let memory = world.machine(0).memory();
        // A store of the value that was there already changes nothing, yet it makes the field its writer's.
        let stored_to = (memory.version() != self.memory_version).then(|| memory.last_written());
        let mut next = Self { memory_version: memory.version(), ..Self::default() };
        for Found { instance, fields } in find(world).into_iter().flatten() {
            for (label, address) in fields {
                let (value, before) = (memory.read_uint(address, 8).ok(), self.by_address.get(&address));
                let is_written = stored_to == Some(address) || before.is_some_and(|mark| mark.value != value);
                let is_copied = events
                    .iter()
                    .any(|event| matches!(event, Event::Copied { address: at } if *at == address));
                let rival = before
                    .and_then(|mark| Some((mark, mark.writer.as_deref().filter(|&own| Some(own) != mover)?)));
                let field = || format!("`{}{label}`", instance.name);
                match rival {
                    Some((mark, rival)) if is_written && mark.is_pending => next.remarks.push(format!(
                        "That overwrites {}, which {rival} set {} ago and has not posted yet.",
                        field(),
                        plural((position - mark.position) as u64, "step")
                    )),
                    Some((_, rival)) if is_copied && next.remarks.is_empty() => {
                        next.remarks.push(format!("{} was last set by {rival}.", field()));
                    }
                    _ => {}
                }
                let writer = mover.filter(|_| is_written).map(str::to_owned);
                let fresh = Mark { value, is_pending: writer.is_some(), writer, position };
                let mut mark = before.filter(|_| !is_written).cloned().unwrap_or(fresh);
                mark.is_pending &= !(is_copied && mark.writer.as_deref() == mover);
                next.by_address.insert(address, mark);
            }
        }
        next
    }

    /// The requests, and the lists.
    pub fn descriptors(&self, position: usize, world: &World) -> [Vec<Descriptor>; 2] {
        let ([requests, lists], memory) = (find(world), world.machine(0).memory());
        let describe = |Found { instance, fields }: &Found, text: &dyn Fn(u64) -> String| {
            let cell = |(label, address): &(String, u64)| {
                let mark = self.by_address.get(address).filter(|mark| mark.writer.is_some());
                Cell {
                    label: label.trim_start_matches('.').into(),
                    value: memory.read_uint(*address, 8).map_or("unset".into(), text),
                    writer: mark.and_then(|mark| mark.writer.clone()),
                    is_pending: mark.is_some_and(|mark| mark.is_pending),
                    changed: mark.is_some_and(|mark| mark.position == position),
                }
            };
            Descriptor {
                name: instance.name.clone(),
                owner: instance.thread.map(|id| world.thread_name(Thread { host: 0, id })),
                cells: fields.iter().map(cell).collect(),
                list: None,
            }
        };
        let request = |found: &Found| {
            let target = memory.read_uint(found.instance.address + layout::SG_LIST, 8).ok();
            let list = lists.iter().position(|list| Some(list.instance.address) == target);
            Descriptor { list, ..describe(found, &id_text) }
        };
        let address_text =
            |address| world.ipoib_namer().map(|names| names.address(address)).unwrap_or_default();
        [
            requests.iter().map(request).collect(),
            lists.iter().map(|list| describe(list, &address_text)).collect(),
        ]
    }
}
