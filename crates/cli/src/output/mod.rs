//! Where results, warnings and errors go.

mod console;
mod ending;
mod result;
mod text;

pub use console::{Console, error, note, print, warn};
pub use ending::{ends_in, is_page, warn_of_ending};
pub use result::Output;
pub use text::Text;
