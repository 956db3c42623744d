//! Moved to [`crate::util::secrets`].
