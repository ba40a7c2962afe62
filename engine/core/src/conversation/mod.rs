//! What shows only over several turns: escalating attacks, and an agent going wrong.

pub(crate) mod crescendo;
mod cues;
pub(crate) mod dysfunction;
mod session;
mod turns;
mod words;

pub(crate) use cues::CueReader;
pub(crate) use session::Sessions;
pub(crate) use turns::{Evidence, Turn, turns};
