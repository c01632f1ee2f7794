//! Lowered Python against the real interpreter.

mod domains;
mod harness;
mod hidden;
mod language;
mod loading;
mod modules;
mod numbers;
mod numpy;
mod programs;
