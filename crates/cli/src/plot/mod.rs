//! Plots as SVG or PNG. Each command describes a [`Chart`], and one renderer draws them all.

mod canvas;
pub(crate) mod capacity;
mod chart;
pub(crate) mod costs;
mod draw;
mod file;
pub(crate) mod histogram;
mod labels;
mod meaning;
pub(crate) mod plan;
mod scale;
mod shapes;
pub(crate) mod sweep;

pub use chart::{Chart, Drawing, Point, Series};
pub(crate) use file::PlotFlag;
pub use file::save;
pub use meaning::Meaning;
pub use scale::Scale;
