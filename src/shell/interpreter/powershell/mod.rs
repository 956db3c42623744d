//! Walks a PowerShell script, noting the same effects as the interpreter does for bash.
//!
//! PowerShell passes objects where bash passes text, so it has values of its own ([`Object`]) and a type of
//! its own, [`PowerShell`], which holds the variables. All else is the [`Interpreter`](super::Interpreter)'s:
//! the directory, the environment, the disk, the limits and the list of effects.
//!
//! | Files | Subject |
//! |---|---|
//! | `start`, `state`, `variables` | The type itself, how it starts, and what it remembers. |
//! | `statements`, `loops`, `pipelines`, `calls` | What runs, and what must have succeeded first. |
//! | `expressions`, `operators`, `comparisons`, `members` | From an expression to its objects. |
//! | `object`, `truth` | What we know of a value, and of a condition. |
//!
//! A native program goes to the catalog as it does from bash, and a cmdlet to `programs/cmdlets/`.

mod calls;
mod comparisons;
mod expressions;
mod loops;
mod members;
mod object;
mod operators;
mod pipelines;
mod start;
mod state;
mod statements;
#[cfg(test)]
mod tests;
mod truth;
mod variables;

pub use calls::Given;
pub use object::{Object, Objects};
pub use state::{Done, Input, PowerShell};
pub use truth::Truth;
