//! Read-only views of a paused machine: its variables, and the values of expressions over them.

mod evaluate;
mod expression;
mod instances;
mod object;
mod text;
mod variables;

pub use evaluate::{Unavailable, Value};
pub use expression::Expression;
pub use instances::Instance;
pub(crate) use text::scalar_text;
pub use variables::Variable;
