//! Plots as SVG or PNG. Each command describes a [`Chart`], and one renderer draws them all.

pub(crate) mod capacity;
mod chart;
pub(crate) mod costs;
mod draw;
mod file;
pub(crate) mod histogram;
pub(crate) mod plan;
mod scale;
pub(crate) mod sweep;

pub use chart::{Chart, Series, Shape};
pub(crate) use file::PlotFlag;
pub use file::save;
pub use scale::Scale;
