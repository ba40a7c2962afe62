//! The engine as an Envoy filter.
