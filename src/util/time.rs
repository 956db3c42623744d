//! Moments as plain numbers.
//!
//! A [`Time`] is passed to whatever needs one, so that a replay can supply the times of its log.
//! Arithmetic saturates and never panics, since a log or a clock may hold any value.

use std::ops::{Add, Sub};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

const MICROS_PER_MILLI: i64 = 1_000;
const MICROS_PER_SECOND: i64 = 1_000_000;

/// Microseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    /// The system clock's time.
    pub fn now() -> Time {
        SystemTime::now().into()
    }

    /// The moment this many milliseconds after the Unix epoch.
    pub fn from_millis(millis: i64) -> Time {
        Time(millis.saturating_mul(MICROS_PER_MILLI))
    }

    /// Whole seconds since the Unix epoch.
    pub fn as_secs(self) -> i64 {
        self.0 / MICROS_PER_SECOND
    }

    /// The time that has passed since `earlier`. It is zero if the clock has been set back.
    pub fn since(self, earlier: Time) -> Duration {
        let micros = self.0.saturating_sub(earlier.0);
        Duration::from_micros(micros.try_into().unwrap_or(0))
    }
}

fn saturating_micros(duration: Duration) -> i64 {
    duration.as_micros().try_into().unwrap_or(i64::MAX)
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Time {
        Time(time.duration_since(UNIX_EPOCH).map_or(0, saturating_micros))
    }
}

impl From<Time> for SystemTime {
    fn from(time: Time) -> SystemTime {
        UNIX_EPOCH + time.since(Time(0))
    }
}

impl Add<Duration> for Time {
    type Output = Time;

    fn add(self, duration: Duration) -> Time {
        Time(self.0.saturating_add(saturating_micros(duration)))
    }
}

impl Sub<Duration> for Time {
    type Output = Time;

    fn sub(self, duration: Duration) -> Time {
        Time(self.0.saturating_sub(saturating_micros(duration)))
    }
}
