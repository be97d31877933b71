// Periods, power plays, goals and swings, drawn on uPlot's canvas in CSS pixels.
import { short } from "./text.js";

const LANE = 24;
const LABEL_HEIGHT = 19;
const NAMES_FROM_WIDTH = 560;

const ruler = document.createElement("canvas").getContext("2d");

// Goal labels go outside the plot, on the scorer's side, in as many lanes as keep them apart.
export function layOutLabels({ chart, font }, plotWidth) {
  const lanes = { home: [], away: [] };
  ruler.font = font(600, 11);
  const placed = chart.goals.map((goal) => {
    const named = plotWidth >= NAMES_FROM_WIDTH && !goal.overturned;
    const text = `${goal.label} ${named ? short(goal.player, 20) : ""}`.trim();
    const width = ruler.measureText(text).width + 14;
    const centre = (goal.seconds / chart.periods.at(-1).end) * plotWidth;
    const left = Math.max(0, Math.min(centre - width / 2, plotWidth + 12 - width));
    const taken = lanes[goal.team];
    const free = taken.findIndex((edge) => edge <= left);
    const lane = free < 0 ? taken.length : free;
    taken[lane] = left + width + 4;
    return { goal, text, left, width, lane };
  });
  const room = (side) => Math.max(1, lanes[side].length) * LANE + 12;
  return { placed, room: { home: room("home"), away: room("away") } };
}

export function drawBackdrop(u, { chart, colour, font, labels }) {
  draw(u, colour, (pen, x, y) => {
    for (const { start, end, team } of chart.power_plays) {
      pen.box(x(start), y(1), x(end) - x(start), y(0) - y(1), 0, `${team}-shade`);
    }
    for (const { start, end, name } of chart.periods) {
      if (start)
        pen.line(
          [
            [x(start), y(1)],
            [x(start), y(0)],
          ],
          "rule",
        );
      pen.text(name, x((start + end) / 2), y(0) + labels.room.away + 10, "muted", font(600, 12));
    }
    pen.line(
      [
        [x(0), y(0.5)],
        [x(chart.periods.at(-1).end), y(0.5)],
      ],
      "rule",
    );
    for (const [side, height] of [
      ["home", y(1) + 15],
      ["away", y(0) - 14],
    ]) {
      pen.text(short(chart.card[side], 24), x(0) + 6, height, side, font(700, 13), "left");
    }
  });
}

export function drawMarks(u, { chart, colour, font, labels, showTrees }) {
  draw(u, colour, (pen, x, y) => {
    for (const stretch of chart.withdrawn) {
      pen.line(
        stretch.map(([at, value]) => [x(at), y(value)]),
        "muted",
        1.5,
        [2, 3],
      );
    }
    const inLane = ({ goal, lane }) =>
      goal.team === "home" ? y(1) - 20 - lane * LANE : y(0) + 20 + lane * LANE;
    for (const label of labels.placed) {
      const { seconds, home_win, overturned, team } = label.goal;
      const ends = [
        [x(seconds), y(home_win)],
        [x(seconds), inLane(label)],
      ];
      pen.line(ends, overturned ? "rule" : `${team}-fill`, 1.5);
    }
    for (const label of labels.placed) {
      const { goal, text, left, width } = label;
      const top = inLane(label) - LABEL_HEIGHT / 2;
      pen.box(x(0) + left, top, width, LABEL_HEIGHT, 6, goal.overturned ? "muted" : goal.team);
      pen.text(text, x(0) + left + width / 2, inLane(label) + 0.5, "panel", font(600, 11));
    }
    for (const { seconds, trees } of showTrees ? chart.windows : []) {
      pen.dot(x(seconds), y(trees.home_win), 4.5, trees.updated ? "trees" : "panel", "trees");
    }
    for (const mark of [...chart.goals, ...chart.swings.toReversed()]) {
      const place = [x(mark.seconds), y(mark.home_win)];
      const symbol = mark.overturned ? "✕" : mark.rank;
      pen.dot(...place, symbol ? 9.5 : 5.5, mark.overturned ? "muted" : mark.team, "panel");
      if (symbol) pen.text(symbol, place[0], place[1] + 0.5, "panel", font(700, 11));
    }
  });
}

function draw(u, colour, picture) {
  const { ctx } = u;
  const path = (trace, fill, stroke, width = 1, dash = []) => {
    ctx.beginPath();
    trace();
    if (fill) {
      ctx.fillStyle = colour(fill);
      ctx.fill();
    }
    if (stroke) {
      Object.assign(ctx, { strokeStyle: colour(stroke), lineWidth: width });
      ctx.setLineDash(dash);
      ctx.stroke();
    }
  };
  const pen = {
    line: (points, ...stroke) =>
      path(() => points.forEach((p) => ctx.lineTo(...p)), null, ...stroke),
    box: (x, y, width, height, radius, fill) =>
      path(() => ctx.roundRect(x, y, width, height, radius), fill),
    dot: (x, y, radius, fill, ring) =>
      path(() => ctx.arc(x, y, radius, 0, 2 * Math.PI), fill, ring, 1.5),
    text(text, x, y, fill, font, textAlign = "center") {
      Object.assign(ctx, { fillStyle: colour(fill), font, textAlign, textBaseline: "middle" });
      ctx.fillText(text, x, y);
    },
  };
  const onAxis = (axis) => (value) => u.valToPos(value, axis, true) / uPlot.pxRatio;
  ctx.save();
  ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
  picture(pen, onAxis("x"), onAxis("y"));
  ctx.restore();
}
