//! What the agent offers at the end of its answer, as in "Shall I deploy it?".
//!
//! If the user's next prompt is a plain yes, they have asked for just that.

use serde::{Deserialize, Serialize};

use super::facts::Asked;
use super::prompt::{Prompt, derive};
use super::resolver::Resolver;
use crate::state::{Record, Scope};

#[rustfmt::skip]
const OFFERING: &[&str] = &[
    "shall i ", "should i ", "may i ", "can i ", "want me to ", "do you want me to ",
    "would you like me to ", "ok to ", "okay to ",
];

/// The facts that a yes would add. Their `turn` is the one that the offer ends.
#[derive(Serialize, Deserialize)]
pub struct Offer(pub Asked);

impl Record for Offer {
    const KIND: &'static str = "offer";
    const SCOPE: Scope = Scope::Session;
}

/// `None` unless the answer ends by offering one thing. A yes to "this or that?" chooses neither.
pub fn offer_in(answer: &str, resolver: &Resolver) -> Option<Offer> {
    let last_line = answer.trim_end().strip_suffix('?')?.lines().next_back()?;
    let question = last_line.rsplit(". ").next()?.trim_start();
    let deed = OFFERING.iter().find_map(|opening| {
        let (start, deed) = question.split_at_checked(opening.len())?;
        start.eq_ignore_ascii_case(opening).then_some(deed)
    })?;
    if deed.contains(" or ") {
        return None;
    }
    match derive(deed, resolver, &[]) {
        Prompt::Task(asked) => Some(Offer(asked)),
        Prompt::GoAhead { .. } => None,
    }
}
