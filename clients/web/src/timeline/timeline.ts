import { MAX_DRAWN } from "../view/avatar-group.js";
import { element, find, setText } from "../ui/dom.js";
import { rove } from "../ui/roving.js";
import type { Session } from "../session/session.js";
import { type Bar, type Track, tracksOf } from "./layout.js";
import { namesIn } from "./names.js";
import { type Block, type Part, Schedule } from "./schedule.js";

/** Pixels a second: the least at which words can be read, and the most that a short block is stretched to. */
const SCALE = { least: 120, most: 360 };
/** Seconds drawn on each side of the playhead, and the step in which that window moves. */
const WINDOW = 60;
const STEP = 10;
/** Pixels. */
const END_MARGIN = 20;
const LETTER_WIDTH = 6.5;
/** How long the timeline stays where the user has scrolled it. */
const HANDS_OFF_MS = 3000;
const PEAKS = ["stroke", "attackPeak"];

interface Timed {
  node: HTMLElement;
  from: number;
  to: number;
}

/** Draws the schedule as it is played. Positions are written in seconds, which timeline.css scales. */
export class Timeline {
  private readonly schedule = new Schedule();
  private readonly box = find("timeline");
  private readonly playhead = element("div", "playhead");
  private readonly refocus = rove(this.box, ".bar");
  private timed: Timed[] = [];
  private drawn = "";
  private width = 0;
  private scale = SCALE.least;
  /** The performance's start, from which times are counted; and the stretch that is drawn. */
  private origin = 0;
  private from = 0;
  private to = 0;
  /** Where the playhead rests. */
  private end = 0;
  private shownTime = NaN;
  private touchedAt = -Infinity;

  constructor(
    private readonly session: Session,
    isDrawn: (character: string) => boolean,
    private readonly onPick: (block: Block, part: Part) => void,
  ) {
    const { client } = session;
    const matters = (name: string) => client.characters.size <= MAX_DRAWN || isDrawn(name);
    client.on("prediction", (message) => matters(message.character) && this.schedule.predict(message, client.time()));
    session.on("source", (source) => this.schedule.name(source, namesIn(source.xml, source.block)));
    client.on("progress", (message) => this.schedule.progress(message));
    client.on("line", (line) => matters(line.speech.character) && this.schedule.hear(line));
    client.on("removed", ({ character }) => this.schedule.abandon(client.time(), character));
    client.on("status", (status) => status === "reconnecting" && this.schedule.abandon(client.time()));
    client.on("restart", () => this.schedule.clear());
    for (const event of ["wheel", "pointerdown", "touchmove", "keydown"]) {
      this.box.addEventListener(event, () => (this.touchedAt = performance.now()), { passive: true });
    }
    new ResizeObserver(() => (this.width = this.box.clientWidth)).observe(this.box);
  }

  update(time: number): void {
    if (this.width === 0) return;
    const step = time > this.end ? "rest" : Math.floor(time / STEP);
    const key = `${this.schedule.version} ${this.width} ${step} ${this.session.client.characters.size > 1}`;
    if (key !== this.drawn) this.draw(time);
    this.drawn = key;

    const shown = Math.max(this.from, Math.min(time, this.end));
    if (shown === this.shownTime) return;
    this.shownTime = shown;
    const x = (shown - this.from) * this.scale;
    const room = this.width - this.labelWidth();
    // By pages, since words that slide cannot be read.
    const isOutOfSight = x < this.box.scrollLeft || x > this.box.scrollLeft + room - END_MARGIN / 2;
    if (isOutOfSight && performance.now() > this.touchedAt + HANDS_OFF_MS) this.box.scrollLeft = x - 0.1 * room;
    this.playhead.style.translate = `${x.toFixed(1)}px`;
    setText(find("clock"), this.timed.length > 0 ? `${(shown - this.origin).toFixed(1)} s` : "");
    for (const { node, from, to } of this.timed) node.classList.toggle("now", from <= time && time < to);
  }

  private labelWidth(): number {
    return parseFloat(getComputedStyle(this.box).getPropertyValue("--label"));
  }

  private draw(time: number): void {
    const tracks = tracksOf(this.schedule.blocks);
    const bars = tracks.flatMap(({ lanes }) => lanes.flat());
    this.timed = [];
    this.shownTime = NaN;
    this.describe();
    if (bars.length === 0) return this.box.replaceChildren();

    this.origin = Math.min(...bars.map(({ block, from }) => Math.min(block.start ?? from, from)));
    this.end = Math.max(...bars.map(({ to }) => to));
    const known = Math.max(
      ...bars.flatMap(({ from, to, words }) => [to < Infinity ? to : from, words.at(-1)?.to ?? from]),
    );
    const present = Math.min(time, this.end);
    this.from = this.origin + Math.max(0, STEP * Math.floor((present - WINDOW - this.origin) / STEP));
    this.to = Math.min(this.end < Infinity ? known : Math.max(known, present + STEP), present + WINDOW);
    const room = this.width - this.labelWidth() - END_MARGIN;
    this.scale = Math.min(Math.max(room / Math.max(this.to - this.from, 0.1), SCALE.least), SCALE.most);
    this.to = Math.max(this.to, this.from + room / this.scale);

    const sheet = element("div", "sheet", this.ruler(), ...tracks.map((track) => this.track(track)), this.playhead);
    sheet.style.setProperty("--second", `${this.scale}px`);
    sheet.style.setProperty("--length", String(this.to - this.from));
    this.refocus(() => this.box.replaceChildren(sheet));
  }

  private ruler(): HTMLElement {
    const ticks = [];
    for (let second = Math.round(this.from - this.origin); this.origin + second < this.to - 0.2; second++) {
      ticks.push(place(element("span", "", `${second} s`), this.origin + second - this.from));
    }
    return element("div", "track ruler", element("div", "name"), element("div", "lanes", ...ticks));
  }

  private track({ character, name, lanes }: Track): HTMLElement {
    const label = element("div", "name", element("span", "", name));
    if (this.session.client.characters.size > 1) label.prepend(this.session.badge(character));
    const isInSight = ({ from, to }: Bar) => to >= this.from && from <= this.to;
    const rows = lanes.map((lane) => element("div", "lane", ...lane.filter(isInSight).map((bar) => this.bar(bar))));
    return element("div", `track ${name}`, label, element("div", "lanes", ...rows));
  }

  private bar(bar: Bar): HTMLElement {
    const { block, part } = bar;
    const [from, to] = [Math.max(bar.from, this.from), Math.min(bar.to, this.to)];
    const isInside = (time: number) => from <= time && time <= to;
    const node = place(element("button", "bar"), from - this.from, to - from);
    node.classList.toggle("silent", part.isSilent);
    node.classList.toggle("open", bar.to > to);
    node.dataset.key = `${block.character} ${block.id}:${part.id}`;
    this.timed.push({ node, from: bar.from, to: bar.to });

    if (bar.words.length === 0) node.append(this.label(bar, from));
    for (const word of bar.words.filter((each) => isInside(each.from))) {
      const span = place(element("span", "word", word.text), word.from - from, word.to - word.from);
      span.style.setProperty("--letters", String(word.text.length));
      this.timed.push({ node: node.appendChild(span), from: word.from, to: word.to });
    }
    const points = bar.points.filter(({ time }) => isInside(time));
    points.forEach(({ name, time }, index) => {
      const kind = part.kind === "speech" ? "mark" : PEAKS.includes(name) ? "peak" : "phase";
      const point = element("i", `point ${kind}`, kind === "mark" ? name : "");
      point.title = `${name} ${this.seconds(time)}`;
      node.append(place(point, time - from, (points[index + 1]?.time ?? to) - time));
    });

    const times = [{ name: "start", time: bar.from }, ...bar.points, { name: "end", time: bar.to }];
    const description = [
      `${part.kind} ${block.id}:${part.id}${part.isSilent ? " (not played)" : ""}`,
      ...times.map(({ name, time }) => `${name} ${this.seconds(time)}`),
    ].join(" · ");
    node.setAttribute("aria-label", description);
    for (const event of ["pointerenter", "focus"]) node.addEventListener(event, () => this.describe(description));
    for (const event of ["pointerleave", "blur"]) node.addEventListener(event, () => this.describe());
    node.addEventListener("click", () => this.onPick(block, part));
    return node;
  }

  /** It starts past the peak if it would run into it. */
  private label({ block, part, points }: Bar, from: number): HTMLElement {
    const name = this.schedule.nameOf(block, part) ?? "";
    const isTold = part.id.toLowerCase().startsWith(name.toLowerCase());
    const node = element("span", "id", part.id, isTold ? "" : element("small", "", ` ${name}`));
    const peak = ((points.find(({ name }) => PEAKS.includes(name))?.time ?? from) - from) * this.scale;
    const width = LETTER_WIDTH * (node.textContent.length + 2);
    return place(node, peak > 0 && peak < width ? (peak + LETTER_WIDTH / 2) / this.scale : 0);
  }

  private seconds(time: number): string {
    return time < Infinity ? (time - this.origin).toFixed(2) : "unknown";
  }

  private describe(text?: string): void {
    const omitted = this.schedule.blocks.reduce((sum, block) => sum + block.omitted, 0);
    setText(find("readout"), text ?? (omitted > 0 ? `${omitted} more behaviors are not drawn` : ""));
  }
}

function place<Node extends HTMLElement>(node: Node, at: number, length = 0): Node {
  node.style.setProperty("--at", at.toFixed(3));
  node.style.setProperty("--span", length.toFixed(3));
  return node;
}
