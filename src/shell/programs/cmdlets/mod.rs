//! The catalog of PowerShell's cmdlets, and of the .NET methods that scripts call in their place.
//!
//! A [`Cmdlet`](row::Cmdlet) row lists the parameters, and names a function that reads a
//! [`Call`](call::Call). Most such functions say which Unix program would do the same: `Remove-Item -Recurse`
//! is read as `rm -r`. The effects are then that program's, and a policy that names it covers the cmdlet too.
//!
//! A cmdlet without a row is opaque, like any unknown program.

mod binding;
mod call;
mod content;
mod dotnet;
mod items;
mod listing;
mod locations;
mod lookup;
mod machine;
mod objects;
mod processes;
mod row;
mod selection;
mod web;

pub use dotnet::{find_method, is_harmless_method};
pub use lookup::{find, note_if_cmdlet};
