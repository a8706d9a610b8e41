//! A real SPARQL engine on loopback, and the real binary in a directory of its own.

pub mod endpoint;
pub mod rows;
pub mod sandbox;
pub mod wiki;
