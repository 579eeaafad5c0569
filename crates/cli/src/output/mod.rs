//! Where results, warnings and errors go.

mod console;
mod result;
mod text;

pub use console::{Console, error, note, print, warn};
pub use result::Output;
pub use text::Text;
