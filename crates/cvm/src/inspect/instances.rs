//! Finds the structs of one type that a program has, whatever it calls them.

use super::object::{Inspector, Object};
use crate::hir::GlobalKind;
use crate::host::ThreadId;
use crate::machine::Machine;
use crate::program::Local;
use crate::types::TypeKind;

/// How far the search goes along arrays, into elements and members, through pointers, and up a stack.
const MOST_ELEMENTS: u64 = 4;
const DEEPEST: u32 = 4;
const MOST_POINTERS: u32 = 2;
const MOST_FRAMES: usize = 8;
/// The most objects that one search looks at.
const MOST_VISITS: u32 = 2000;

/// A struct that a variable holds or leads to.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Instance {
    /// How the program reaches it: `own->wr`.
    pub name: String,
    pub address: u64,
    /// The thread whose local variable leads to it. `None` if a static one does.
    pub thread: Option<ThreadId>,
}

struct Search<'a> {
    tag: &'a str,
    found: Vec<Instance>,
    visits: u32,
    /// Whose variable is being searched.
    thread: Option<ThreadId>,
}

impl Machine {
    /// The live objects of type `struct tag`, each under the name that goes through the fewest pointers.
    pub fn instances(&self, tag: &str) -> Vec<Instance> {
        let statics = self.program().globals.iter().filter(|global| global.kind != GlobalKind::String);
        let mut roots: Vec<_> = statics
            .map(|global| {
                (None, &global.name, Object::variable(global.ty, self.global_place(ThreadId(0), global), 0))
            })
            .collect();
        for thread in (0..self.thread_count()).map(ThreadId) {
            // The outermost name is the one that lasts longest.
            let frames: Vec<_> = self.frame_views(thread).enumerate().take(MOST_FRAMES).collect();
            for (frame, view) in frames.into_iter().rev() {
                let object = |local: &Local| Object::variable(local.ty, view.place(local), frame);
                roots.extend(view.locals().map(|local| (Some(thread), &local.name, object(local))));
            }
        }
        let mut search = Search { tag, found: Vec::new(), visits: 0, thread: None };
        for pointers in 0..=MOST_POINTERS {
            for (thread, name, object) in &roots {
                search.thread = *thread;
                let inspector = Inspector { machine: self, thread: thread.unwrap_or_default() };
                search.visit(inspector, name, ".", object.clone(), Reach { pointers, parts: DEEPEST });
            }
        }
        search.found
    }
}

/// How much further a search may go.
#[derive(Clone, Copy)]
struct Reach {
    pointers: u32,
    parts: u32,
}

impl Search<'_> {
    /// `joint` goes between `name` and a member's name.
    fn visit(&mut self, inspector: Inspector, name: &str, joint: &str, object: Object, reach: Reach) {
        if reach.parts == 0 || self.visits == MOST_VISITS {
            return;
        }
        self.visits += 1;
        if let Some(target) = inspector.pointee(object.ty) {
            if let Some(pointers) = reach.pointers.checked_sub(1) {
                self.visit(
                    inspector,
                    name,
                    "->",
                    Object::at(target, inspector.read(&object)),
                    Reach { pointers, ..reach },
                );
            }
            return;
        }
        let within = Reach { parts: reach.parts - 1, ..reach };
        let size = inspector.size(object.ty).unwrap_or(u64::MAX);
        let is_live = |address: &u64| inspector.machine.memory().check(*address, size, false).is_ok();
        let Some(address) = object.address().ok().filter(is_live) else { return };
        if let Some((element, Some(length))) = inspector.array(object.ty) {
            for index in 0..length.min(MOST_ELEMENTS) {
                let element = Object::at(element, Ok(address.wrapping_add(index * (size / length))));
                self.visit(inspector, &format!("{name}[{index}]"), ".", element, within);
            }
        } else if let Some(&TypeKind::Record(id)) = inspector.kind(object.ty) {
            let record = inspector.types().record(id);
            if record.tag.as_deref() != Some(self.tag) {
                for member in &record.members {
                    let name = format!("{name}{joint}{}", member.name.as_deref().unwrap_or_default());
                    self.visit(inspector, &name, ".", object.member(member), within);
                }
            } else if self.found.iter().all(|instance| instance.address != address) {
                self.found.push(Instance { name: name.into(), address, thread: self.thread });
            }
        }
    }
}
