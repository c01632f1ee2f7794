//! Lowered Python against the real interpreter.
#![allow(dead_code, unused_imports)]

mod domains;
mod harness;
mod language;
mod loading;
mod modules;
