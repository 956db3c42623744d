//! What is remembered of a prompt: what it asks for, and the files that it shows to the model.

use super::session_state::{SessionState, is_our_feedback};
use crate::analysis::asked::{self, Asked, Offer, Prompt, Resolver};
use crate::analysis::{Context, shown_by_host};
use crate::model::EventKind;
use crate::state::Entry;
use crate::util::Time;

/// A prompt of the user's, read before the lock is taken because that looks at the disk.
pub struct Heard {
    prompt: Prompt,
    says_yes: bool,
    mentioned_files: Vec<Entry>,
}

/// `None` unless the event is a prompt that the user wrote to the main agent.
pub fn hear(cx: &Context) -> Option<Heard> {
    let EventKind::Prompt { text, automatic } = &cx.event().kind else {
        return None;
    };
    if *automatic || cx.event().agent.is_some() || is_our_feedback(text) {
        return None;
    }
    let resolver = Resolver {
        workspace: cx.workspace(),
        cwd: cx.cwd(),
    };
    Some(Heard {
        prompt: asked::derive(text, &resolver, &cx.policy().prompt_words()),
        says_yes: asked::says_yes(text),
        mentioned_files: shown_by_host::mentioned_files(cx, text, &resolver),
    })
}

/// The record of what the main agent offers to do as it stops, if it does.
pub fn offer(cx: &Context) -> Option<Entry> {
    let answer = cx.final_answer()?;
    let resolver = Resolver {
        workspace: cx.workspace(),
        cwd: cx.cwd(),
    };
    let mut offer = asked::offer_in(answer, &resolver)?;
    offer.0.turn = cx.session().progress.turn;
    Some(Entry::put("", &offer))
}

impl Heard {
    /// Stores the facts for the turn that the prompt has begun. The write lock must be held.
    pub fn store(self, session: &SessionState, now: Time) {
        let Some(memory) = &session.memory else {
            return;
        };
        let mut asked: Asked = match self.prompt {
            Prompt::Task(asked) => asked,
            Prompt::GoAhead => memory.get("").unwrap_or_default(),
        };
        if self.says_yes
            && let Some(Offer(offered)) = memory.get("")
            && offered.turn + 1 == session.progress.turn
        {
            asked.extend(offered);
        }
        asked.turn = session.progress.turn;
        memory.write(&Entry::put("", &asked), now);
        session.write_all(&self.mentioned_files, now);
    }
}
