//! The HTTP service and the guarding proxy.
