//! Looking inside the project's scripts. No script here is ever run.

mod bounds;
mod everyday;
mod just;
mod make;
mod node;
mod project;
mod rules;
mod shell;
