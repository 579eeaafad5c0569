//! Plots as SVG or PNG. Each command describes a [`Chart`], and one renderer draws them all.

pub(crate) mod costs;
pub(crate) mod histogram;
pub(crate) mod plan;
mod render;
mod scale;
pub(crate) mod sweep;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::input::file::shown;
use crate::output::{self, Output};
pub use scale::Scale;

/// What a plot shows, in the units of its scales.
pub struct Chart {
    pub title: String,
    pub x: Scale,
    pub y: Scale,
    pub series: Vec<Series>,
    /// What the picture can't show, such as values beyond its scales.
    pub notes: Vec<String>,
}

/// One entry of the legend.
pub struct Series {
    pub name: String,
    pub shape: Shape,
}

pub enum Shape {
    /// Points joined by lines.
    Line(Vec<(f64, f64)>),
    /// Bars, each from one x to another, with a height.
    Bars(Vec<(f64, f64, f64)>),
    /// A dashed line across the plot at this y.
    Level(f64),
    /// Dashed upright lines at these x.
    Marks(Vec<f64>),
}

impl Series {
    pub fn new(name: impl Into<String>, shape: Shape) -> Self {
        Self {
            name: name.into(),
            shape,
        }
    }
}

#[derive(Clone, Copy)]
enum Format {
    Svg,
    Png,
}

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct PlotFlag {
    /// Draw a plot into this .svg or .png file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    plot: Option<PathBuf>,
}

impl PlotFlag {
    /// Fails, before any long work, where the plot could not be written.
    pub fn check(&self, output: &Output) -> Result<()> {
        let Some(path) = &self.plot else {
            return Ok(());
        };
        format_of(path)?;
        if output.path() == Some(path) {
            bail!(
                "{} is named for both the plot and the result; name two files",
                shown(path)
            );
        }
        output::file::check(path, &[])
    }

    /// Draws the chart, if a plot was asked for.
    pub fn draw(&self, chart: impl FnOnce() -> Chart) -> Result<()> {
        self.plot
            .as_ref()
            .map_or(Ok(()), |path| save(&chart(), path))
    }
}

/// Draws a chart into a file, in the format that its name asks for.
pub fn save(chart: &Chart, path: &Path) -> Result<()> {
    let bytes = match format_of(path)? {
        Format::Svg => render::svg(chart),
        Format::Png => render::png(chart),
    };
    let bytes = bytes.with_context(|| format!("can't draw {}", shown(path)))?;
    output::file::write(path, &bytes)
}

fn format_of(path: &Path) -> Result<Format> {
    match path
        .extension()
        .map(|extension| extension.to_ascii_lowercase())
    {
        Some(extension) if extension == "svg" => Ok(Format::Svg),
        Some(extension) if extension == "png" => Ok(Format::Png),
        _ => bail!(
            "--plot: {} is no picture's name; end it in .svg or .png",
            shown(path)
        ),
    }
}

/// The lowest and the highest of some values, or 0 and 1 where there are none.
fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let ends = values.into_iter().map(|value| [value, value]);
    ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        .unwrap_or([0.0, 1.0])
}
