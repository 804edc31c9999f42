// Draws the `Chart` values of src/web/ui/chart.rs with Chart.js, which is loaded on first use.

import { localTime } from "./page.js";

const drawn = new Map();
let library;

export async function drawChart(element) {
  library ??= load("chart.umd.min.js").then(() => Promise.all([load("chartjs-chart-matrix.min.js"), document.fonts.ready]));
  const spec = JSON.parse(element.dataset.chart);
  const height = HEIGHTS[spec.kind]?.(spec);
  if (height) element.style.setProperty("--chart-height", `${height}px`);
  await library;
  for (const [other, chart] of drawn) {
    if (other === element || !other.isConnected) {
      chart.destroy();
      drawn.delete(other);
    }
  }
  if (!element.isConnected) return;
  const theme = readTheme(element);
  Object.assign(Chart.defaults, { color: theme.muted, borderColor: theme.line, animation: false, maintainAspectRatio: false });
  Object.assign(Chart.defaults.font, { family: getComputedStyle(element).fontFamily, size: 12 });
  drawn.set(element, new Chart(element.querySelector("canvas"), KINDS[spec.kind](spec, theme)));
}

export function redrawCharts() {
  [...drawn.keys()].forEach(drawChart);
}

function load(file) {
  return new Promise((onload, onerror) => {
    const src = new URL(`../vendor/${file}`, import.meta.url);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

/** A canvas cannot read CSS variables, so each is resolved through the element's own colour. */
function readTheme(element) {
  const colour = (name) => {
    element.style.color = `var(--${name})`;
    return getComputedStyle(element).color;
  };
  const series = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => colour(`series-${n}`));
  return { series: (index) => series[index % series.length], line: colour("line"), ink: colour("ink"), paper: colour("paper"), muted: colour("muted") };
}

const fade = (colour, alpha) => Chart.helpers.color(colour).alpha(alpha).rgbString();
const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1).trimEnd()}…` : text);

/** Writes a value in its unit: short for an axis, in full for a tooltip. */
function format(value, unit, short) {
  if (value === null) return "none";
  if (unit.kind === "milliseconds") return value < 1000 ? `${+value.toFixed(1)} ms` : `${+(value / 1000).toFixed(1)} s`;
  const options = short ? { notation: "compact", maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  if (unit.kind === "ratio") Object.assign(options, { style: "percent", maximumFractionDigits: 1 });
  if (unit.kind === "money" && /^[A-Z]{3}$/.test(unit.currency ?? "")) Object.assign(options, { style: "currency", currency: unit.currency });
  if (unit.kind === "money" && value !== 0 && Math.abs(value) < 1) options.maximumSignificantDigits = 3;
  return new Intl.NumberFormat("en", options).format(value);
}

function valueAxis({ title, unit, logarithmic }) {
  return {
    type: logarithmic ? "logarithmic" : "linear",
    beginAtZero: !logarithmic,
    border: { display: false },
    grid: { drawTicks: false },
    title: { display: Boolean(title), text: title },
    ticks: { padding: 8, maxTicksLimit: 7, maxRotation: 0, precision: unit.kind === "count" ? 0 : undefined, callback: (value) => format(value, unit, true) },
    afterBuildTicks(axis) {
      const powers = axis.ticks.filter(({ value }) => Number.isInteger(Math.log10(value)));
      if (logarithmic && powers.length > 1) axis.ticks = powers;
    },
  };
}

function labelAxis(labels, title, ticks = {}) {
  const callback = function (index) {
    return shorten(labels[index] ?? "", this.chart.width < 480 ? 16 : 34);
  };
  return { type: "category", labels, grid: { display: false }, title: { display: Boolean(title), text: title }, ticks: { maxRotation: 0, autoSkipPadding: 16, callback, ...ticks } };
}

function plugins(spec, theme, callbacks) {
  return {
    legend: { display: spec.kind !== "heat" && spec.series.length > 1, align: "end", labels: { usePointStyle: true, boxWidth: 7, boxHeight: 7 } },
    tooltip: { backgroundColor: theme.ink, titleColor: theme.paper, bodyColor: theme.paper, padding: 10, boxPadding: 4, usePointStyle: true, filter: ({ raw }) => raw !== null, callbacks },
  };
}

/** Bars, columns and lines: one value for each label in each series. */
function byLabel(type, indexAxis, style) {
  return (spec, theme) => {
    const names = spec.x.unit.kind === "moment" ? spec.labels.map(localTime) : spec.labels;
    const labels = labelAxis(names, spec.x.title, indexAxis === "y" ? { autoSkip: false, color: theme.ink } : {});
    const datasets = spec.series.map(({ name, values }, index) => ({ label: name, data: values, ...style(theme.series(index), spec) }));
    return {
      type,
      data: { labels: names, datasets },
      options: {
        indexAxis,
        interaction: { mode: "index", intersect: false, axis: indexAxis },
        scales: indexAxis === "y" ? { y: labels, x: valueAxis(spec.y) } : { x: labels, y: valueAxis(spec.y) },
        plugins: plugins(spec, theme, { label: ({ dataset, raw }) => `${dataset.label}: ${format(raw, spec.y.unit)}` }),
      },
    };
  };
}

const bar = (colour) => ({ backgroundColor: colour, borderRadius: 3, maxBarThickness: 44, categoryPercentage: 0.82, skipNull: true });
const line = (colour, { labels, series }) => ({
  borderColor: colour,
  borderWidth: 2,
  pointBackgroundColor: colour,
  pointRadius: labels.length > 40 ? 0 : 2.5,
  backgroundColor: fade(colour, 0.1),
  fill: series.length === 1,
});

function scatter(spec, theme) {
  const datasets = spec.series.map(({ name, points }, index) => ({
    label: name,
    data: points.map(([x, y]) => ({ x, y })),
    backgroundColor: fade(theme.series(index), points.length > 30 ? 0.55 : 0.9),
    borderWidth: 0,
    pointRadius: points.length > 30 ? 2.5 : 7,
    pointHoverRadius: points.length > 30 ? 4 : 9,
  }));
  const label = ({ dataset, raw }) => [dataset.label, `${spec.x.title}: ${format(raw.x, spec.x.unit)}`, `${spec.y.title}: ${format(raw.y, spec.y.unit)}`];
  return { type: "scatter", data: { datasets }, options: { scales: { x: valueAxis(spec.x), y: valueAxis(spec.y) }, plugins: plugins(spec, theme, { label }) } };
}

/** A row for each series and a column for each label, with a key to the shades underneath. */
function heat(spec, theme) {
  const rows = spec.series.map(({ name }) => name);
  const data = spec.series.flatMap(({ name, values }) => values.map((value, index) => ({ x: spec.labels[index], y: name, value }))).filter(({ value }) => value !== null);
  const most = data.reduce((most, { value }) => Math.max(most, Math.abs(value)), 0) || 1;
  // The curve keeps small values apart when one column, such as a cohort's first month, is far above the rest.
  const shade = (value) => fade(theme.series(value < 0 ? 3 : 0), 0.04 + 0.96 * (Math.abs(value) / most) ** 0.75);
  const dataset = {
    data,
    backgroundColor: ({ raw }) => shade(raw?.value ?? 0),
    borderRadius: 2,
    width: ({ chart }) => (chart.chartArea?.width ?? 0) / spec.labels.length - 1.5,
    height: ({ chart }) => (chart.chartArea?.height ?? 0) / rows.length - 1.5,
  };
  const key = [0.05, 0.25, 0.5, 1].map((part) => ({ text: format(most * part, spec.y.unit, true), fillStyle: shade(most * part), fontColor: theme.muted, lineWidth: 0 }));
  const axis = (labels, title) => ({ ...labelAxis(labels, title, { autoSkipPadding: 4 }), offset: true, border: { display: false } });
  return {
    type: "matrix",
    data: { datasets: [dataset] },
    options: {
      scales: { x: axis(spec.labels, spec.x.title), y: { ...axis(rows, spec.y.title), reverse: false } },
      plugins: {
        ...plugins(spec, theme, { title: ([{ raw }]) => `${raw.y}, ${spec.x.title} ${raw.x}`, label: ({ raw }) => format(raw.value, spec.y.unit) }),
        legend: { align: "end", onClick: null, labels: { boxWidth: 12, generateLabels: () => key } },
      },
    },
  };
}

/** Each part floats from where the one before ended, and the last bar is their total. */
function waterfall(spec, theme) {
  const [{ name, values }] = spec.series;
  const isTotal = (index) => index === values.length - 1;
  let level = 0;
  const spans = values.map((value, index) => (isTotal(index) ? [0, value] : [level, (level += value ?? 0)]));
  const colours = values.map((value, index) => (isTotal(index) ? theme.muted : theme.series(value < 0 ? 3 : 0)));
  const chart = byLabel("bar", "y", bar)(spec, theme);
  Object.assign(chart.data.datasets[0], { data: spans, backgroundColor: colours, borderSkipped: false, minBarLength: 2 });
  chart.options.plugins.tooltip.callbacks.label = ({ dataIndex }) => `${name}: ${format(values[dataIndex], spec.y.unit)}`;
  return chart;
}

/** The estimate is dashed and its interval shaded. Both start from the last figure that is known. */
function band(spec, theme) {
  const chart = byLabel("line", "x", line)(spec, theme);
  const [actual, estimate, low, high] = chart.data.datasets;
  const known = estimate.data.findIndex((value) => value !== null) - 1;
  const colour = theme.series(1);
  for (const dataset of [estimate, low, high]) {
    if (known >= 0) dataset.data[known] = actual.data[known];
    Object.assign(dataset, { borderColor: colour, pointBackgroundColor: colour });
  }
  Object.assign(estimate, { borderDash: [5, 4], pointRadius: ({ dataIndex }) => (dataIndex > known ? 2.5 : 0) });
  Object.assign(low, { borderWidth: 0, pointRadius: 0, pointHoverRadius: 0 });
  Object.assign(high, { borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, fill: "-1", backgroundColor: fade(colour, 0.18) });
  const { legend, tooltip } = chart.options.plugins;
  legend.labels.filter = ({ datasetIndex }) => datasetIndex < 2;
  tooltip.filter = ({ raw, datasetIndex, dataIndex }) => raw !== null && (datasetIndex === 0 || dataIndex > known);
  return chart;
}

function curve(spec, theme) {
  const chart = scatter(spec, theme);
  const colour = theme.series(0);
  Object.assign(chart.data.datasets[0], { showLine: true, borderColor: colour, borderWidth: 2, pointRadius: 2.5, pointHoverRadius: 5, pointBackgroundColor: colour, backgroundColor: fade(colour, 0.1), fill: "+1" });
  chart.data.datasets.push({ label: "If all were equal", data: [{ x: 0, y: 0 }, { x: 1, y: 1 }], showLine: true, borderColor: theme.muted, borderWidth: 1, borderDash: [4, 4], pointRadius: 0 });
  return chart;
}

const touching = (colour) => ({ backgroundColor: colour, borderRadius: 2, categoryPercentage: 1, barPercentage: 0.96 });

const KINDS = {
  bars: byLabel("bar", "y", bar),
  columns: byLabel("bar", "x", bar),
  histogram: byLabel("bar", "x", touching),
  line: byLabel("line", "x", line),
  scatter,
  heat,
  waterfall,
  band,
  curve,
};
const HEIGHTS = {
  bars({ labels, series }) {
    const together = Math.max(...labels.map((_, index) => series.filter(({ values }) => values[index] !== null).length));
    return 64 + (series.length > 1 ? 28 : 0) + labels.length * (14 + 12 * together);
  },
  heat: ({ series }) => 100 + Math.min(series.length * 24, 360),
  scatter: () => 340,
  waterfall: ({ labels }) => 64 + labels.length * 32,
};
