//! The built-in bundles that read prompts and replies. What one guard does alone is in its cases
//! and its sentences.

mod loops;
mod sentences;
mod together;
mod turn;
