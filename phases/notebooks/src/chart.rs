//! Charts as SVG.

use anyhow::{Result, bail};
use plotters::prelude::*;
use till_analyst::Chart;
use till_retail::{Clusters, Table};

const SIZE: (u32, u32) = (760, 340);
const INK: RGBColor = RGBColor(15, 118, 110);

/// Bars for a ranking, and a line for time.
pub(crate) fn of_table(table: &Table) -> Result<String> {
    let (label, value, is_line) = match Chart::fitting(table) {
        Some(Chart::Bars { label, value, series: None }) => (label, value, false),
        Some(Chart::Lines { x, value, series: None }) => (x, value, true),
        _ => bail!("a notebook charts two or more rows with one `by`; `query` shows any table"),
    };
    let figure = |(row, cells): (usize, &Vec<till_retail::Cell>)| Some((row, cells.get(value)?.as_f64()?));
    let points: Vec<_> = table.rows.iter().enumerate().filter_map(figure).collect();
    let (low, high) =
        points.iter().fold((0.0, f64::EPSILON), |(low, high), &(_, y)| (y.min(low), y.max(high)));
    let name = |at: &SegmentValue<usize>| match at {
        SegmentValue::CenterOf(row) => table.display(*row, label).unwrap_or_default(),
        _ => String::new(),
    };
    let amount = |y: &f64| table.columns[value].unit.format(*y, table.currency.as_deref()).replace(".00", "");

    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let rows = (0..table.rows.len() - 1).into_segmented();
        let mut chart = frame(&page).build_cartesian_2d(rows, low..high * 1.05)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh()
            .light_line_style(TRANSPARENT)
            .x_labels(12)
            .x_label_formatter(&name)
            .y_label_formatter(&amount)
            .draw()?;
        if is_line {
            let line = points.iter().map(|&(row, y)| (SegmentValue::CenterOf(row), y));
            chart.draw_series(LineSeries::new(line, INK.stroke_width(2)))?;
        } else {
            chart.draw_series(Histogram::vertical(&chart).style(INK.filled()).margin(6).data(points))?;
        }
    }
    Ok(svg)
}

/// Spend against recency, with a colour for each cluster.
pub(crate) fn of_clusters(clusters: &Clusters) -> Result<String> {
    let place =
        |point: &till_retail::ClusterPoint| (f64::from(point.rfm.recency), point.rfm.monetary.max(1.0));
    let (days, spend) =
        clusters.points.iter().map(place).fold((1.0, 10.0), |(x, y), at| (at.0.max(x), at.1.max(y)));

    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let mut chart = frame(&page).build_cartesian_2d(0.0..days, (1.0..spend * 1.5).log_scale())?;
        let whole = |number: &f64| format!("{number:.0}");
        let mut mesh = chart.configure_mesh();
        mesh.light_line_style(TRANSPARENT).x_label_formatter(&whole).y_label_formatter(&whole);
        mesh.x_desc("days since the last order").y_desc("spend").draw()?;
        for (index, cluster) in clusters.clusters.iter().enumerate() {
            let paint = Palette99::pick(index).mix(0.7).filled();
            let members = clusters.points.iter().filter(|point| point.cluster == index);
            chart
                .draw_series(members.map(|point| Circle::new(place(point), 2, paint)))?
                .label(format!("{} ({})", cluster.name, cluster.customers))
                .legend(move |at| Circle::new(at, 4, paint));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .background_style(WHITE)
            .draw()?;
    }
    Ok(svg)
}

fn frame<'a, 'b, B: DrawingBackend>(
    page: &'a DrawingArea<B, plotters::coord::Shift>,
) -> ChartBuilder<'a, 'b, B> {
    let mut frame = ChartBuilder::on(page);
    frame.margin(12).x_label_area_size(40).y_label_area_size(80);
    frame
}
