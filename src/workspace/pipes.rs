//! Collecting what a child writes, with a deadline, and without letting a full pipe block it.

use std::io::{self, Read};
use std::process::{Child, Output};
use std::time::Instant;

/// Reads the child's piped output to its end and waits for the child, or fails with `TimedOut`.
///
/// Standard error is returned only if the child failed. Nothing else is worth a wait for it, since a
/// process that the child left behind may hold the pipe open.
pub fn wait_with_output(child: &mut Child, deadline: Instant) -> io::Result<Output> {
    let mut stdout = Pipe::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let mut stderr = Pipe::new(child.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?);
    stdout.read_to_end(&mut stderr, deadline)?;
    let status = child.wait()?;
    if status.success() || stderr.read_to_end(&mut stdout, deadline).is_err() {
        stderr.bytes.clear();
    }
    Ok(Output {
        status,
        stdout: stdout.bytes,
        stderr: stderr.bytes,
    })
}

/// Here one thread polls both pipes, which spares each hook that asks git the start of two threads.
#[cfg(unix)]
struct Pipe {
    /// `None` once it has ended.
    source: Option<std::fs::File>,
    bytes: Vec<u8>,
}

#[cfg(unix)]
impl Pipe {
    fn new(source: impl Into<std::os::fd::OwnedFd>) -> Pipe {
        Pipe {
            source: Some(source.into().into()),
            bytes: Vec::new(),
        }
    }

    /// Drains `other` meanwhile.
    fn read_to_end(&mut self, other: &mut Pipe, deadline: Instant) -> io::Result<()> {
        while self.source.is_some() {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            let mut requests = [self.request(), other.request()];
            let milliseconds = i32::try_from(left.as_millis() + 1).unwrap_or(i32::MAX);
            // SAFETY: the array has two entries, and their descriptors stay open during the call. If it
            // fails, no entry is marked as ready, and the loop tries again until the deadline.
            unsafe { libc::poll(requests.as_mut_ptr(), 2, milliseconds) };
            if requests[0].revents != 0 {
                self.read_what_is_ready()?;
            }
            if requests[1].revents != 0 {
                other.read_what_is_ready()?;
            }
        }
        Ok(())
    }

    fn request(&self) -> libc::pollfd {
        use std::os::fd::AsRawFd;
        libc::pollfd {
            // `poll` passes over a negative descriptor.
            fd: self.source.as_ref().map_or(-1, AsRawFd::as_raw_fd),
            events: libc::POLLIN,
            revents: 0,
        }
    }

    fn read_what_is_ready(&mut self) -> io::Result<()> {
        let Some(source) = &mut self.source else {
            return Ok(());
        };
        let mut buffer = [0; 8192];
        match source.read(&mut buffer)? {
            0 => self.source = None,
            count => self.bytes.extend_from_slice(&buffer[..count]),
        }
        Ok(())
    }
}

/// Other systems cannot poll a pipe, so each is read on a thread of its own.
#[cfg(not(unix))]
struct Pipe {
    whole: std::sync::mpsc::Receiver<io::Result<Vec<u8>>>,
    bytes: Vec<u8>,
}

#[cfg(not(unix))]
impl Pipe {
    fn new(mut source: impl Read + Send + 'static) -> Pipe {
        let (sender, whole) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            sender.send(source.read_to_end(&mut bytes).map(|_| bytes))
        });
        Pipe {
            whole,
            bytes: Vec::new(),
        }
    }

    fn read_to_end(&mut self, _other: &mut Pipe, deadline: Instant) -> io::Result<()> {
        let left = deadline.saturating_duration_since(Instant::now());
        let whole = self.whole.recv_timeout(left);
        self.bytes = whole.map_err(|_| io::ErrorKind::TimedOut)??;
        Ok(())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::process::Command;
    use std::time::Duration;

    use crate::workspace::process;

    fn run(script: &str, limit: Duration) -> std::io::Result<std::process::Output> {
        process::run(Command::new("sh").args(["-c", script]), b"", limit)
    }

    #[test]
    fn a_child_may_fill_both_pipes() {
        let script = "head -c 300000 /dev/zero >&2; head -c 200000 /dev/zero; exit 1";
        let output = run(script, Duration::from_mins(1)).unwrap();
        assert_eq!(
            (output.stdout.len(), output.stderr.len()),
            (200_000, 300_000)
        );
    }

    #[test]
    fn a_child_that_never_ends_its_output_times_out() {
        let error = run("exec sleep 60", Duration::from_millis(20)).unwrap_err();
        assert_eq!(error.kind(), std::io::ErrorKind::TimedOut);
    }
}
