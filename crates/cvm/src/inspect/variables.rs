//! The trees of the variables panel.

use super::object::{Inspector, Object};
use super::text::is_text;
use crate::hir::GlobalKind;
use crate::host::ThreadId;
use crate::machine::Machine;
use crate::source::FileId;
use crate::types::TypeKind;

/// Levels below a variable.
const DEEPEST: usize = 6;
/// Members of a struct, and elements of an array, that are listed.
const MOST_MEMBERS: usize = 100;
const MOST_ELEMENTS: usize = 32;
/// Once a variable has this many rows, no more of them are opened. Nearer rows are opened first.
const ENOUGH_ROWS: usize = 300;

/// A variable or a part of one. A live pointer's children are those of what it points to.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Variable {
    pub name: String,
    pub type_name: String,
    pub value: String,
    pub children: Vec<Variable>,
}

impl Machine {
    /// The variables in scope in a frame, in the order they were declared. Frame 0 is the innermost.
    pub fn variables(&self, thread: ThreadId, frame: usize) -> Vec<Variable> {
        let Some(view) = self.frame_views(thread).nth(frame) else { return Vec::new() };
        let inspector = Inspector { machine: self, thread };
        let mut names = std::collections::BTreeSet::new();
        let unshadowed = view.locals().rev().filter(|local| names.insert(local.name.clone()));
        let mut variables: Vec<Variable> = unshadowed
            .map(|local| inspector.tree(&local.name, Object::variable(local.ty, view.place(local), frame)))
            .collect();
        variables.reverse();
        variables
    }

    /// The variables that a file defines outside its functions. Thread-local ones are the main thread's.
    pub fn globals(&self, file: FileId) -> Vec<Variable> {
        let inspector = Inspector { machine: self, thread: ThreadId(0) };
        let mut globals: Vec<_> = (self.program().globals.iter())
            .filter(|global| matches!(global.kind, GlobalKind::External | GlobalKind::Internal))
            .filter(|global| global.span.file == file)
            .collect();
        globals.sort_by_key(|global| global.span);
        let place = |global| self.global_place(inspector.thread, global);
        globals
            .iter()
            .map(|global| inspector.tree(&global.name, Object::variable(global.ty, place(global), 0)))
            .collect()
    }
}

struct Row {
    variable: Variable,
    /// What its children are parts of. `None` if it is not to be opened.
    contents: Option<Object>,
    parent: Option<usize>,
}

impl Inspector<'_> {
    fn tree(self, name: &str, object: Object) -> Variable {
        let mut rows = vec![self.row(name.to_owned(), object, None)];
        let mut next = 0;
        while next < rows.len() && rows.len() < ENOUGH_ROWS {
            self.open(&mut rows, next);
            next += 1;
        }
        loop {
            let Row { mut variable, parent, .. } = rows.pop().expect("the first row has no parent");
            variable.children.reverse();
            match parent {
                Some(parent) => rows[parent].variable.children.push(variable),
                None => return variable,
            }
        }
    }

    fn row(self, name: String, object: Object, parent: Option<usize>) -> Row {
        let value = self.text(&object).unwrap_or_else(|problem| problem.to_string());
        let variable =
            Variable { name, type_name: self.types().spell(object.ty.base), value, children: Vec::new() };
        let contents = match self.pointee(object.ty) {
            Some(target) => {
                Some(Object::at(target, self.read(&object))).filter(|target| self.is_worth_following(target))
            }
            None => Some(object).filter(|object| self.scalar(object.ty).is_none()),
        };
        Row { variable, contents, parent }
    }

    fn is_worth_following(self, target: &Object) -> bool {
        let is_live = |address| self.machine.memory().check(address, 1, false).is_ok();
        self.size(target.ty).is_some()
            && !is_text(self.machine.program(), target.ty.base)
            && target.address().is_ok_and(is_live)
    }

    fn open(self, rows: &mut Vec<Row>, index: usize) {
        let Some(contents) = rows[index].contents.clone() else { return };
        let ancestors = || std::iter::successors(rows[index].parent, |&row| rows[row].parent);
        let is_same = |other: &Object| {
            self.kind(other.ty) == self.kind(contents.ty) && other.address() == contents.address()
        };
        if ancestors().count() == DEEPEST
            || ancestors().any(|row| rows[row].contents.as_ref().is_some_and(is_same))
        {
            return;
        }
        let (parts, left_out) = self.parts(&rows[index].variable.name, contents);
        rows.extend(parts.into_iter().map(|(name, part)| self.row(name, part, Some(index))));
        if left_out > 0 {
            let value = format!("{left_out} more");
            let variable =
                Variable { name: "…".to_owned(), type_name: String::new(), value, children: Vec::new() };
            rows.push(Row { variable, contents: None, parent: Some(index) });
        }
    }

    /// The parts to list, and how many more there are.
    fn parts(self, name: &str, whole: Object) -> (Vec<(String, Object)>, u64) {
        if let Some((element, length)) = self.array(whole.ty) {
            let (length, stride) = (length.unwrap_or(0), self.size(element).unwrap_or(0));
            let shown = length.min(MOST_ELEMENTS as u64);
            let address =
                |index: u64| whole.address().map(|start| start.wrapping_add(index.wrapping_mul(stride)));
            let elements =
                (0..shown).map(|index| (format!("[{index}]"), Object::at(element, address(index))));
            return (elements.collect(), length - shown);
        }
        let Some(&TypeKind::Record(id)) = self.kind(whole.ty) else {
            return (vec![(format!("*{name}"), whole)], 0);
        };
        let members = &self.types().record(id).members;
        let shown = members.iter().take(MOST_MEMBERS);
        let parts = shown
            .map(|member| (member.name.as_deref().unwrap_or("(unnamed)").to_owned(), whole.member(member)));
        (parts.collect(), members.len().saturating_sub(MOST_MEMBERS) as u64)
    }
}
