//! What a plot shows, whatever draws it.

use super::scale::Scale;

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

/// The lowest and the highest of some values, or 0 and 1 where there are none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let ends = values.into_iter().map(|value| [value, value]);
    ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        .unwrap_or([0.0, 1.0])
}
