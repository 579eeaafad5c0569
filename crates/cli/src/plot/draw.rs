//! Drawing a [`Chart`], with a font that is part of the binary.

use anyhow::{Result, anyhow};
use ctopt_timings::printable;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::chart::{Chart, Series, Shape};
use super::scale::Scale;

const WIDTH: u32 = 900;
const PLOT_HEIGHT: u32 = 480;
const LINE_HEIGHT: u32 = 22;
const LEFT: u32 = 90;
const LEGEND_COLUMNS: usize = 2;
const FONT: &str = "sans-serif";

/// Lines with more points than this get no dots.
const MOST_DOTS: usize = 70;

/// Colours that stay apart for colour-blind readers come first.
const COLOURS: [RGBColor; 12] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 60, 150),
    RGBColor(140, 86, 75),
    RGBColor(150, 150, 30),
    RGBColor(200, 30, 60),
    RGBColor(128, 128, 128),
    RGBColor(20, 70, 60),
];

pub fn svg(chart: &Chart) -> Result<Vec<u8>> {
    let mut svg = String::new();
    draw(chart, SVGBackend::with_string(&mut svg, size(chart)))?;
    Ok(svg.into_bytes())
}

pub fn png(chart: &Chart) -> Result<Vec<u8>> {
    let (width, height) = size(chart);
    let mut pixels = vec![0; 3 * width as usize * height as usize];
    draw(
        chart,
        BitMapBackend::with_buffer(&mut pixels, (width, height)),
    )?;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(file)
}

fn size(chart: &Chart) -> (u32, u32) {
    let lines = chart.series.len().div_ceil(LEGEND_COLUMNS) + chart.notes.len();
    (
        WIDTH,
        PLOT_HEIGHT + LINE_HEIGHT * lines as u32 + LINE_HEIGHT / 2,
    )
}

/// Text that is valid in XML and fits in so many characters. `plotters` escapes the markup.
fn fitted(text: &str, most: usize) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

fn colour(index: usize, series: &Series) -> RGBColor {
    match series.shape {
        Shape::Marks(_) => RGBColor(50, 50, 50),
        _ => COLOURS[index % COLOURS.len()],
    }
}

type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

fn draw<B: DrawingBackend>(chart: &Chart, backend: B) -> Result<()> {
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the built-in font is damaged"))?;
    let root = backend.into_drawing_area();
    let (upper, lower) = root.split_vertically(PLOT_HEIGHT);
    (root.fill(&WHITE))
        .and_then(|()| draw_plot(chart, &upper))
        .and_then(|()| draw_legend(chart, &lower))
        .and_then(|()| root.present())
        .map_err(|error| anyhow!("{error}"))
}

fn draw_plot<B: DrawingBackend>(chart: &Chart, area: &DrawingArea<B, Shift>) -> Drawn<B> {
    let mut plot = ChartBuilder::on(area)
        .caption(fitted(&chart.title, 85), (FONT, 21))
        .margin(12)
        .margin_right(30)
        .x_label_area_size(52)
        .y_label_area_size(LEFT - 12)
        .build_cartesian_2d::<Scale, Scale>(chart.x.clone(), chart.y.clone())?;
    plot.configure_mesh()
        .x_desc(&chart.x.title)
        .y_desc(&chart.y.title)
        .label_style((FONT, 16))
        .axis_desc_style((FONT, 17))
        .bold_line_style(RGBColor(228, 228, 228))
        .draw()?;
    let (across, up) = (plot.x_range(), plot.y_range());
    for (index, series) in chart.series.iter().enumerate() {
        let colour = colour(index, series);
        let dashed =
            |ends: [(f64, f64); 2]| DashedLineSeries::new(ends, 7, 5, colour.stroke_width(2));
        match &series.shape {
            Shape::Line(points) => {
                let points: Vec<_> = points
                    .iter()
                    .copied()
                    .filter(|&(_, y)| chart.y.contains(y))
                    .collect();
                let dots = points.iter().filter(|_| points.len() <= MOST_DOTS);
                plot.draw_series(dots.map(|&point| Circle::new(point, 4, colour.filled())))?;
                plot.draw_series(LineSeries::new(points, colour.stroke_width(2)))?;
            }
            Shape::Bars(bars) => {
                let bar = |&(from, to, height)| {
                    Rectangle::new([(from, 0.0), (to, height)], colour.mix(0.6).filled())
                };
                plot.draw_series(bars.iter().map(bar))?;
            }
            Shape::Level(y) => {
                plot.draw_series(dashed([(across.start, *y), (across.end, *y)]))?;
            }
            Shape::Marks(places) => {
                for &x in places.iter().filter(|&&x| chart.x.contains(x)) {
                    plot.draw_series(dashed([(x, up.start), (x, up.end)]))?;
                }
            }
        }
    }
    Ok(())
}

/// The legend goes under the plot, where it can hide no data.
fn draw_legend<B: DrawingBackend>(chart: &Chart, area: &DrawingArea<B, Shift>) -> Drawn<B> {
    let style = TextStyle::from((FONT, 16));
    let top = |line: usize| (line as u32 * LINE_HEIGHT) as i32;
    let column_width = (WIDTH - LEFT) as usize / LEGEND_COLUMNS;
    for (index, series) in chart.series.iter().enumerate() {
        let x = LEFT as i32 + (index % LEGEND_COLUMNS * column_width) as i32;
        let y = top(index / LEGEND_COLUMNS);
        let colour = colour(index, series);
        let stroke =
            |from, to| Rectangle::new([(x + from, y + 6), (x + to, y + 9)], colour.filled());
        match series.shape {
            Shape::Line(_) => area.draw(&stroke(0, 24))?,
            Shape::Bars(_) => area.draw(&Rectangle::new(
                [(x, y + 1), (x + 24, y + 14)],
                colour.mix(0.6).filled(),
            ))?,
            Shape::Level(_) | Shape::Marks(_) => {
                area.draw(&stroke(0, 9)).and(area.draw(&stroke(15, 24)))?
            }
        }
        area.draw_text(&fitted(&series.name, 48), &style, (x + 32, y))?;
    }
    let first = chart.series.len().div_ceil(LEGEND_COLUMNS);
    for (index, note) in chart.notes.iter().enumerate() {
        area.draw_text(
            &fitted(note, 110),
            &style,
            (LEFT as i32, top(first + index)),
        )?;
    }
    Ok(())
}
