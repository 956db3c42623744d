//! What the catalog knows of test runners: how they are called, and how they report.
//!
//! | File | Its job |
//! |---|---|
//! | `runner`, `runners` | The table of runners, with the options that make one run less than the whole suite |
//! | `selection` | Reading from a command which tests it picks |
//! | `spelling` | Telling that two commands are the same run |
//! | `summary_lines` | The table of the lines in which runners say how a run went |
//! | `summary` | Reading those lines from an output |
//! | `filters` | Whether `head`, `grep` and the like could have kept a failure out of that output |

mod filters;
mod runner;
mod runners;
mod selection;
mod spelling;
mod summary;
mod summary_lines;

pub use filters::OutputFilters;
pub use runner::Runner;
pub use runners::runner_of;
pub use selection::Selection;
pub use spelling::plainest_spelling;
pub use summary::Summary;
