//! The engine for hosts that have only HTTP and a clock.
