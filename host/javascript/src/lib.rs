//! The engine for Node, browsers and workers.
