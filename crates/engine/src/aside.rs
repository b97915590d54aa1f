//! What travels with the state without being part of it.

use std::hash::{Hash, Hasher};

use cvm::Span;

/// A value that serves only explanations and pictures. It never tells two states apart.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Aside<T>(pub T);

impl<T> PartialEq for Aside<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Aside<T> {}

impl<T> Hash for Aside<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A line of the program on one host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    pub host: usize,
    pub span: Span,
}

/// The call that asked for something, if C did.
pub(crate) type Origin = Aside<Option<Site>>;
