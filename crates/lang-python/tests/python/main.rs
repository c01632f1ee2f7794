//! Lowered Python against the real interpreter.
#![allow(dead_code, unused_imports)]

mod harness;
mod domains;
mod language;
mod loading;
mod modules;
