mod c;
mod calls;
mod lesson;
mod link;
mod packet;
mod session;
mod subnet;

use crate::Target;
use crate::mutate::{bytes, text};

pub const TARGETS: &[Target] = &[
    Target { name: "c", check: c::program, seeds: c::programs, mutate: text },
    Target { name: "watch", check: c::watch, seeds: c::watches, mutate: text },
    Target { name: "topology", check: subnet::topology, seeds: subnet::topologies, mutate: text },
    Target { name: "partitions", check: subnet::partitions, seeds: subnet::partition_files, mutate: text },
    Target { name: "lesson", check: lesson::check, seeds: lesson::seeds, mutate: text },
    Target { name: "link", check: link::check, seeds: link::seeds, mutate: text },
    Target { name: "packet", check: packet::check, seeds: packet::seeds, mutate: bytes },
    Target { name: "mads", check: calls::mads, seeds: calls::recorded_mads, mutate: bytes },
    Target { name: "verbs", check: calls::verbs, seeds: calls::draws, mutate: bytes },
    Target { name: "objects", check: calls::objects, seeds: calls::draws, mutate: bytes },
];
