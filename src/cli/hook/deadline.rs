//! The last resort: an answer that is given when time runs out, wherever the hook is stuck.
//!
//! A host kills a hook that outlasts its timeout, and then runs the call. So the hook keeps an answer ready,
//! and improves it as it learns more. On Unix a timer signal delivers it, which needs no thread.
//!
//! A process must give only one answer, so the ordinary one goes through [`deliver`], which stops the timer.

use std::io::{self, Write};
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering};

use crate::cli::setup::variable;
use crate::hosts::{self, Answer, Decoded};
use crate::model::{Decision, EventKind, Message, Verdict, limits};
use crate::policy::OnError;

/// Null, or an answer that is never freed.
static READY: AtomicPtr<Answer> = AtomicPtr::new(ptr::null_mut());
/// Leaves `RUNNING` once, which settles who gives the process's one answer.
static TIMER: AtomicU8 = AtomicU8::new(RUNNING);
const RUNNING: u8 = 0;
const CANCELLED: u8 = 1;
const EXPIRED: u8 = 2;

/// The running timer.
pub struct Deadline {
    seconds: u32,
}

impl Deadline {
    /// Starts the timer, with an answer that says only that nothing was read in time.
    pub fn start() -> Deadline {
        let chosen = variable("TOOLRAIL_DEADLINE").and_then(|text| text.parse().ok());
        let seconds = chosen
            .filter(|&seconds| seconds > 0)
            .unwrap_or(limits::DEADLINE_SECONDS);
        keep_ready(Answer {
            code: hosts::failure_exit_code(),
            stdout: String::new(),
            stderr: format!("toolrail: the payload and the policy were not read in {seconds} s\n"),
        });
        start_timer(seconds);
        Deadline { seconds }
    }

    /// Makes `so_far` the answer to give if time runs out.
    pub fn fall_back_on(&self, mut so_far: Verdict, decoded: &Decoded, on_error: OnError) {
        let seconds = self.seconds;
        let is_before_call = matches!(decoded.event.kind, EventKind::Before(_));
        if is_before_call && on_error == OnError::Deny && so_far.decision != Decision::Deny {
            so_far = Verdict::deny(Message::new(
                "error",
                format!("This call could not be judged in {seconds} s."),
                "tell the user, whose policy sets on_error = \"deny\".",
            ));
        }
        so_far.warnings.push(format!(
            "toolrail: gave up after {seconds} s, so some rules have not had their say, and there may be no snapshot"
        ));
        keep_ready(decoded.answer(&so_far));
    }
}

/// Prints the hook's answer, and returns its exit code. It does not return if time has just run out.
pub fn deliver(answer: &Answer) -> u8 {
    if end_timer(CANCELLED) == Err(EXPIRED) {
        // The timer is giving its own answer, and will end the process.
        loop {
            std::thread::park();
        }
    }
    print(answer)
}

/// A closed pipe must not change the exit code, which is the verdict.
fn print(answer: &Answer) -> u8 {
    if !answer.stdout.is_empty() {
        io::stdout().write_all(answer.stdout.as_bytes()).ok();
    }
    io::stderr().write_all(answer.stderr.as_bytes()).ok();
    answer.code
}

/// If the timer has been ended already, the error says how.
fn end_timer(how: u8) -> Result<u8, u8> {
    TIMER.compare_exchange(RUNNING, how, Ordering::SeqCst, Ordering::SeqCst)
}

fn keep_ready(answer: Answer) {
    READY.store(Box::leak(Box::new(answer)), Ordering::SeqCst);
}

/// The answer to give now that time is up, unless the ordinary one is being given.
///
/// It allocates nothing and takes no lock, since it runs in a signal handler.
fn expire() -> Option<&'static Answer> {
    if end_timer(EXPIRED).is_err() {
        return None;
    }
    // SAFETY: the pointer is null or comes from `Box::leak`, and nothing writes through it.
    unsafe { READY.load(Ordering::SeqCst).as_ref() }
}

#[cfg(unix)]
fn start_timer(seconds: u32) {
    extern "C" fn on_alarm(_: libc::c_int) {
        let Some(answer) = expire() else { return };
        // SAFETY: `write` and `_exit` may be called in a signal handler, and each buffer has the length given.
        unsafe {
            libc::write(
                libc::STDOUT_FILENO,
                answer.stdout.as_ptr().cast(),
                answer.stdout.len(),
            );
            libc::write(
                libc::STDERR_FILENO,
                answer.stderr.as_ptr().cast(),
                answer.stderr.len(),
            );
            libc::_exit(answer.code.into());
        }
    }
    // SAFETY: the handler has the signature that `signal` expects, and does only what a handler may.
    unsafe {
        libc::signal(libc::SIGALRM, on_alarm as *const () as libc::sighandler_t);
        libc::alarm(seconds);
    }
}

#[cfg(not(unix))]
fn start_timer(seconds: u32) {
    std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_secs(seconds.into()));
        if let Some(answer) = expire() {
            std::process::exit(print(answer).into());
        }
    });
}
