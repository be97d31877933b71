// Keeps the cards and the chosen game in step with the server, which works out all that is shown.
import { drawChart } from "./chart.js";
import { fill, percent, signed } from "./text.js";

const SILENCE_MS = 15000; // The server speaks at least every five seconds.
const RETRY_MS = 2000;

const byId = (id) => document.getElementById(id);
const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);

const games = new Map();
let stale = new Map();
let drawn = null;
let loading = false;

function connect() {
  const source = new EventSource("api/games/stream");
  let watchdog = setTimeout(lose, SILENCE_MS);
  function lose() {
    clearTimeout(watchdog);
    source.close();
    showConnection(false);
    setTimeout(connect, RETRY_MS);
  }
  source.onerror = lose;
  source.onmessage = (message) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE_MS);
    showConnection(true);
    receive(JSON.parse(message.data));
  };
}

function showConnection(connected) {
  document.body.dataset.connected = connected;
  byId("connection").textContent = connected ? "Connected" : "Connection lost, retrying";
}

function receive(snapshot) {
  stale = new Map(Object.entries(snapshot.stale));
  for (const card of snapshot.cards) {
    const element = games.get(card.game)?.element ?? copyOf("card");
    games.set(card.game, { card, element });
    drawCard(element, card);
  }
  for (const id of games.keys()) if (!snapshot.games.includes(id)) games.delete(id);
  const elements = snapshot.games.map((id) => games.get(id).element);
  const list = byId("cards");
  if (elements.length !== list.children.length || elements.some((e, i) => e !== list.children[i])) {
    list.replaceChildren(...elements);
  }
  byId("empty").hidden = games.size > 0;
  showChosen();
}

function drawCard(element, card) {
  element.href = `#${new URLSearchParams({ game: card.game })}`;
  element.dataset.status = card.status;
  fill(element, { ...card, tag: card.simulated ? "Simulated" : card.date });
  const played = card.spark.flatMap((value, x) => (value === null ? [] : [[x + 1, 1 - value]]));
  if (!played.length) return;
  const [home, away, , line] = element.querySelectorAll("path");
  const area = (clip) =>
    `M${played[0][0]} .5 ${played.map(([x, y]) => `${x} ${clip(y, 0.5)}`).join(" ")}V.5Z`;
  home.setAttribute("d", area(Math.min));
  away.setAttribute("d", area(Math.max));
  line.setAttribute("d", `M${played.join(" ")}`);
}

function chosen() {
  const asked = new URLSearchParams(location.hash.slice(1)).get("game");
  return games.get(asked) ?? games.get(drawn?.game) ?? games.values().next().value;
}

async function showChosen() {
  const game = chosen();
  for (const [id, { element }] of games) {
    element.ariaCurrent = element === game?.element;
    showWarning(element, id);
  }
  if (!game) byId("game").hidden = true;
  if (drawn) showWarning(byId("game"), drawn.game);
  if (!game || loading || game.card === drawn) return;
  loading = true;
  const { card } = game;
  const chart = await fetch(`api/chart?${new URLSearchParams({ game: card.game })}`)
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null); // The next message from the server brings another try.
  loading = false;
  if (!chart) return;
  if (card.game !== drawn?.game)
    game.element.scrollIntoView({ block: "nearest", inline: "nearest" });
  drawn = card;
  drawGame(chart);
  showChosen();
}

function showWarning(element, id) {
  element.classList.toggle("stale", stale.has(id));
  fill(element, { warning: stale.get(id) ?? "" });
}

function drawGame(chart) {
  const { card } = chart;
  const game = byId("game");
  game.hidden = false;
  game.dataset.status = card.status;
  document.title = `${card.away} ${card.away_score}, ${card.home} ${card.home_score} · streamwp`;
  const about = `${card.simulated ? "Simulated game" : "Game"} ${card.game} · ${card.date}`;
  fill(game, { ...card, about, when_chance: "to win" });
  if (card.status === "final") {
    const [home_chance, away_chance] = [0, 1].map((x) => percent(x - chart.pregame_home_win));
    fill(game, { home_chance, away_chance, when_chance: "pregame" });
  }
  game.querySelector(".bar div").style.width = `${100 * (1 - card.home_win)}%`;
  byId("withdrawn-key").hidden = !chart.withdrawn.length;
  byId("trees-key").hidden = chart.curve.every((point) => point.trees_home_win === null);
  byId("swings").replaceChildren(...chart.swings.map((mark) => playRow(mark, mark.rank)));
  byId("goals").replaceChildren(
    ...chart.goals.map((mark) => playRow(mark, mark.overturned ? "✕" : mark.label)),
  );
  drawChart(chart);
}

function playRow(mark, badge) {
  const row = copyOf("play");
  row.className = mark.overturned ? "overturned" : mark.team;
  row.title = mark.description;
  fill(row, { ...mark, badge, worth: mark.overturned ? "" : signed(mark.wpa) });
  return row;
}

addEventListener("hashchange", showChosen);
connect();
