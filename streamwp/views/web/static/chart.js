// The win-probability chart: uPlot draws the curves and axes, and marks.js what lies on them.
import { drawBackdrop, drawMarks, layOutLabels } from "./marks.js";
import { fill, percent, short, signed } from "./text.js";

const SNAP_PIXELS = 8;
const AXIS_PIXELS = 46;
const RIGHT_PIXELS = 14;

const holder = document.getElementById("chart");
const tip = document.getElementById("tip");
const trees = document.getElementById("trees");

const view = { chart: null, labels: null, showTrees: false, colour: null, font: null };
let plot = null;

export function drawChart(chart = view.chart) {
  if (!chart) return;
  const style = getComputedStyle(holder);
  const width = holder.clientWidth;
  view.chart = chart;
  view.showTrees = trees.checked;
  view.colour = (name) => style.getPropertyValue(`--${name}`);
  view.font = (weight, size) => `${weight} ${size}px ${style.fontFamily}`;
  view.labels = layOutLabels(view, width - AXIS_PIXELS - RIGHT_PIXELS);
  const size = { width, height: holder.clientHeight };
  const data = ["seconds", "home_win", "trees_home_win"].map((key) =>
    chart.curve.map((point) => point[key]),
  );
  plot ??= createPlot(size, data);
  plot.batch(() => {
    plot.setData(data);
    plot.setSeries(2, { show: trees.checked });
    plot.setSize(size);
  });
}

function createPlot(size, data) {
  const axis = {
    stroke: () => view.colour("muted"),
    font: view.font(500, 12),
    ticks: { show: false },
  };
  const created = new uPlot(
    {
      ...size,
      legend: { show: false },
      padding: [() => view.labels.room.home, RIGHT_PIXELS, 0, 0],
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: {
        x: { time: false, range: () => [0, view.chart.periods.at(-1).end] },
        y: { range: [0, 1] },
      },
      axes: [
        {
          ...axis,
          size: () => view.labels.room.away + 20,
          grid: { show: false },
          values: () => [],
        },
        {
          ...axis,
          size: AXIS_PIXELS,
          gap: 8,
          grid: { stroke: () => view.colour("line"), width: 1 },
          splits: [0, 0.25, 0.5, 0.75, 1],
          values: ["100%", "75%", "50%", "75%", "100%"],
        },
      ],
      series: [
        {},
        {
          width: 2.25,
          pxAlign: 0,
          stroke: (u) => bySide(u, "home", "away"),
          fill: (u) => bySide(u, "home-fill", "away-fill"),
          fillTo: 0.5,
          points: { show: false },
        },
        { width: 1.5, stroke: () => view.colour("trees"), points: { show: false } },
      ],
      hooks: {
        drawAxes: [(u) => drawBackdrop(u, view)],
        draw: [(u) => drawMarks(u, view)],
        setCursor: [showTip],
      },
    },
    data,
    holder,
  );
  for (const type of ["pointerdown", "pointermove"]) {
    created.over.addEventListener(type, (event) => {
      if (event.pointerType === "touch")
        created.setCursor({ left: event.offsetX, top: event.offsetY });
    });
  }
  return created;
}

// One colour above the 50% line and another below it.
function bySide(u, above, below) {
  const gradient = u.ctx.createLinearGradient(0, u.bbox.top, 0, u.bbox.top + u.bbox.height);
  gradient.addColorStop(0.5, view.colour(above));
  gradient.addColorStop(0.5, view.colour(below));
  return gradient;
}

function showTip(u) {
  const { left, idx } = u.cursor;
  const { card, curve, goals, swings, windows } = view.chart;
  tip.hidden = idx === null || left < 0;
  if (tip.hidden) return;
  const distance = (item) => Math.abs(u.valToPos(item.seconds, "x") - left);
  const nearest = (items) =>
    items
      .filter((item) => distance(item) <= SNAP_PIXELS)
      .sort((a, b) => distance(a) - distance(b))[0];
  const mark = nearest([...goals, ...swings]);
  const scored = view.showTrees && nearest(windows);
  const point = (mark && curve.findLast((p) => p.seconds <= mark.seconds)) ?? curve[idx];
  const favourite = point.home_win >= 0.5 ? "home" : "away";
  const chance = percent(Math.max(point.home_win, 1 - point.home_win), 1);
  const details = [mark?.description];
  if (view.showTrees && point.trees_home_win !== null) {
    details.push(`Trees: ${card.home} ${percent(point.trees_home_win, 1)}`);
  }
  if (scored) {
    const { window, p_k, updated } = scored.trees;
    details.push(
      `Window ${window}: Pₖ ${p_k.toFixed(2)}, main tree ${updated ? "updated" : "kept"}`,
    );
  }
  const worth = mark && !mark.overturned && signed(mark.wpa);
  tip.className = favourite;
  fill(tip, {
    when: `${(mark ?? point).time} · ${point.away_score}-${point.home_score}`,
    chance: `${short(card[favourite], 24)} ${chance}`,
    play: mark ? [mark.play, mark.player, worth].filter(Boolean).join(" · ") : point.play,
    detail: details.filter(Boolean).join("\n"),
  });
  const x = left + u.over.offsetLeft;
  const fits = x + 14 + tip.offsetWidth <= holder.clientWidth;
  tip.style.left = `${fits ? x + 14 : Math.max(0, x - 14 - tip.offsetWidth)}px`;
  tip.style.top = `${u.over.offsetTop + u.valToPos(favourite === "home" ? 0.42 : 0.95, "y")}px`;
}

trees.addEventListener("change", () => drawChart());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawChart());
new ResizeObserver(() => holder.clientWidth && drawChart()).observe(holder);
