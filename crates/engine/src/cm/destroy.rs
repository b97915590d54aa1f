//! Destruction, in stages between which other threads may run.

use super::objects::{Change, Misuse, ObjectId, Objects, Role};

/// One call of destroy in progress, including the children it cascades to.
#[derive(Clone, Debug, Hash)]
pub struct Destruction {
    /// The innermost child is last.
    pending: Vec<(ObjectId, Next)>,
}

#[derive(Clone, Copy, Debug, Hash)]
enum Next {
    Begin,
    Children,
}

/// What the owner of a [`Destruction`] must do after [`Destruction::advance`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Run this object's destroying hook, then advance again.
    Hook(ObjectId),
    /// Advance again.
    Unfinished,
    Finished,
}

impl Destruction {
    /// Prepares to destroy `object`. The caller must hold a reference, which this uses up.
    pub fn new(object: ObjectId) -> Self {
        Self { pending: vec![(object, Next::Begin)] }
    }

    /// Goes as far as the next change of a count.
    pub fn advance(&mut self, objects: &mut Objects, log: &mut dyn FnMut(Change)) -> Result<Stage, Misuse> {
        let Some((object, next)) = self.pending.pop() else { return Ok(Stage::Finished) };
        let found = objects.get(object)?;
        match next {
            // Someone else is destroying it, so only the caller's reference goes.
            Next::Begin if found.destroying => objects.release_as(object, Role::Destroyer, log)?,
            Next::Begin if found.count < 2 => {
                return Err(Misuse::DestroyedUnreferenced { object, count: found.count });
            }
            Next::Begin => {
                found.destroying = true;
                log(Change::Marked(object));
                objects.release_as(object, Role::Destroyer, log)?;
                self.pending.push((object, Next::Children));
                return Ok(Stage::Hook(object));
            }
            Next::Children => {
                let child = found.children.pop();
                objects.detach(object)?;
                match child {
                    Some(child) => {
                        objects.acquire_as(child, Role::Parent(object), log)?;
                        self.pending.extend([(object, Next::Children), (child, Next::Begin)]);
                    }
                    None => objects.release_as(object, Role::Base, log)?,
                }
            }
        }
        Ok(if self.pending.is_empty() { Stage::Finished } else { Stage::Unfinished })
    }
}
