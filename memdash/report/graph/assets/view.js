// Draws what drawing.py lays out, for the dashboard and for stand-alone HTML alike.
// It follows panel.js in one script. Users' text reaches the canvas only through fillText.

const LARGEST_FIT = 1.3;
const FIT_MARGIN = 12;
const SAMPLE = { text: "payment methods 2024", width: 1130 }; // as drawing.py reckons it, bold at 100px
const LANE_WIDTH = 11;
const COLOURS = ["page", "text", "muted", "line", "node", "outline", "old", "negated", "path", "lit", "changed", "answer", "wrong"];
// By a fact's part in the picture. With no question, every fact is plain.
const PARTS = {
  hop: { width: 4.5, opacity: 1 },
  changing: { width: 3, opacity: 1 }, // the old and the new fact, at the turn of their change
  replaced: { width: 1.6, opacity: 0.9 }, // the old value of a hop
  sent: { width: 1.5, opacity: 0.5 },
  plain: { width: 1.4, opacity: 1 },
  unsent: { width: 1.2, opacity: 0.3 },
};

class GraphView {
  // Where given, onView is told each part of the scene that the visitor changes, and onAsk
  // whatever needs a new drawing: ("centre", node), ("change", place) or ("strike", fact).
  constructor(vis, root, { onView, onAsk } = {}) {
    Object.assign(this, { root, onView, onAsk });
    this.sheet = element("div", "graph-sheet");
    this.sheet.setAttribute("role", "img");
    this.card = element("section", "graph-card");
    this.timeline = new Timeline((place) => this.goTo(place));
    const panel = element("aside", "graph-panel", this.timeline.root, this.card);
    const stage = element("div", "graph-stage", element("div", "graph-frame", this.sheet), panel);
    root.append(this.controls(), stage, this.footer());
    root.graphView = this;

    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.network = new vis.Network(this.sheet, { nodes: this.nodes, edges: this.edges }, {
      physics: false,
      layout: { improvedLayout: false, randomSeed: 1 },
      interaction: { hover: true, selectConnectedEdges: false, hoverConnectedEdges: false },
      nodes: { margin: { top: 6, bottom: 6, left: 8, right: 8 }, labelHighlightBold: false, chosen: false },
      edges: { chosen: false, arrowStrikethrough: false },
    });
    this.network.on("click", ({ nodes }) => this.change({ card: nodes[0] ?? null }));
    this.network.on("hoverNode", () => (this.sheet.style.cursor = "pointer"));
    this.network.on("blurNode", () => (this.sheet.style.cursor = ""));
    this.network.on("afterDrawing", (context) => this.drawText(context));
    this.network.on("resize", () => setTimeout(() => this.fit()));
    // A bare wheel scrolls the page; otherwise the graph would trap a reader on the way down.
    this.sheet.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) event.stopPropagation();
    }, { capture: true });
    // The style sheet gives the text colour a transition, so a change of theme ends up here.
    root.addEventListener("transitionend", () => this.paint());
  }

  // The whole history is here already, so a dragged slider need not wait for a server.
  controls() {
    this.turn = element("output", "");
    this.slider = Object.assign(element("input", ""), { type: "range", min: 1, ariaLabel: "Turn" });
    this.slider.addEventListener("input", () => this.show(this.drawing, { ...this.scene, turn: this.slider.valueAsNumber }));
    this.slider.addEventListener("change", () => this.change({ turn: this.slider.valueAsNumber }));
    this.hide = Object.assign(element("input", ""), { type: "checkbox" });
    this.hide.addEventListener("change", () => this.change({ hideSuperseded: this.hide.checked }));
    return element("div", "graph-controls", this.turn,
      element("div", "graph-track", this.timeline.ticks, this.slider),
      element("label", "", this.hide, " Hide superseded"));
  }

  footer() {
    const names = { hop: "chain", sent: "sent", current: "current", old: "superseded", negated: "negated" };
    this.keys = Object.entries(names).map(([kind, text]) => element("span", `graph-key ${kind}`, text));
    this.status = element("span", "graph-status");
    const zoom = (factor) => this.network.moveTo({ scale: this.network.getScale() * factor });
    const fullScreen = () =>
      document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen();
    return element("div", "graph-footer", ...this.keys, this.status,
      element("span", "graph-tools",
        button("−", "Zoom out", () => zoom(0.8)),
        button("+", "Zoom in", () => zoom(1.25)),
        button("Fit", "Fit the graph", () => this.fit()),
        button("Full screen", "Full screen", fullScreen)));
  }

  // scene: {turn, hideSuperseded, card and focus: a node's id or null, correctable}
  show(drawing, scene) {
    const fingerprint = drawing === this.drawing ? this.fingerprint : JSON.stringify(drawing);
    const redrawn = fingerprint !== this.fingerprint;
    const recarded = scene.card !== this.scene?.card;
    Object.assign(this, { drawing, scene, fingerprint });
    if (redrawn) this.load();
    this.slider.value = scene.turn;
    this.hide.checked = Boolean(scene.hideSuperseded);
    this.turn.textContent = `Turn ${scene.turn} of ${drawing.lastTurn}`;
    this.status.textContent = [drawing.part, "Click an entity for its history"].filter(Boolean).join(" · ");
    this.paint();
    this.card.hidden = !drawing.nodes[scene.card];
    this.timeline.root.hidden = !this.card.hidden;
    if (recarded) this.card.parentElement.scrollTop = 0;
    if (recarded || redrawn) this.timeline.turn = null;
    if (this.card.hidden) this.timeline.follow(scene.turn);
    else this.card.replaceChildren(...historyCard(this, scene.card));
  }

  change(part) {
    if (part.card === null && (this.scene.card ?? null) === null) return;
    this.show(this.drawing, { ...this.scene, ...part });
    this.onView?.(part);
  }

  goTo(place) {
    const { turn, drawn } = this.drawing.changes[place];
    this.change({ turn });
    if (!drawn) this.onAsk?.("change", place - this.drawing.changes.length);
  }

  load() {
    const { nodes, edges, facts, answer, lastTurn } = this.drawing;
    this.painted = false; // vis redraws at every step here, while its nodes are still the old ones
    this.edges.clear();
    this.nodes.clear();
    this.nodes.add(nodes.map(({ id, label, shape, x, y, rows }) => ({ id, shape, x, y, label: rows ? " " : label })));
    this.edges.add(edges.map((edge) => ({ ...edge, smooth: this.curve(edge) })));
    this.slider.max = lastTurn;
    this.timeline.draw(this.drawing);
    const [hop, sent, current, , negated] = this.keys;
    hop.hidden = !answer?.hops.length;
    sent.hidden = !answer;
    sent.textContent = hop.hidden ? "sent" : "also sent";
    current.textContent = answer ? "not sent" : "current";
    negated.hidden = !edges.some(({ id }) => facts[id].negated);
    this.fit();
  }

  curve({ from, to, lane }) {
    if (!lane) return false;
    const [start, end] = [this.drawing.nodes[from], this.drawing.nodes[to]];
    const roundness = (Math.abs(lane) * LANE_WIDTH * 2) / Math.hypot(end.x - start.x, end.y - start.y);
    return { enabled: true, type: lane > 0 ? "curvedCW" : "curvedCCW", roundness };
  }

  // Fits the whole history and not just the present turn, so that nothing moves as the graph grows.
  fit() {
    const nodes = this.drawing?.nodes ?? [];
    if (!nodes.length || !this.sheet.clientWidth) return;
    const span = (axis, side) => [
      Math.min(...nodes.map((node) => node[axis] - node.extent[side] / 2)) - FIT_MARGIN,
      Math.max(...nodes.map((node) => node[axis] + node.extent[side] / 2)) + FIT_MARGIN,
    ];
    const [[left, right], [top, bottom]] = [span("x", 0), span("y", 1)];
    const scale = Math.min(
      this.sheet.clientWidth / (right - left),
      this.sheet.clientHeight / (bottom - top),
      document.fullscreenElement ? 2 * LARGEST_FIT : LARGEST_FIT);
    this.network.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale });
  }

  // "future", "old", "negated" or "current", at the scene's turn.
  standing(id) {
    const fact = this.drawing.facts[id];
    if (fact.turn > this.scene.turn) return "future";
    if (fact.supersededAt !== null && fact.supersededAt <= this.scene.turn) return "old";
    return fact.negated ? "negated" : "current";
  }

  part(id) {
    const { answer } = this.drawing;
    if (answer?.hops.includes(id)) return "hop";
    if (this.changing.has(id)) return "changing";
    if (answer?.replaced.includes(id)) return "replaced";
    if (!answer?.hops.length && !answer?.sent.length) return "plain";
    return answer.sent.includes(id) ? "sent" : "unsent";
  }

  look(id) {
    const [standing, part] = [this.standing(id), this.part(id)];
    const own = { old: "old", negated: "negated" }[standing];
    const blue = ["hop", "sent", "changing"].includes(part);
    const leads = part === "sent" && !this.drawing.answer.hops.length; // there is no chain to outshine
    return {
      standing,
      part,
      ...PARTS[leads ? "changing" : part],
      hidden: standing === "future" || (standing === "old" && this.hide.checked && part !== "hop"),
      line: this.colours[own ?? (blue ? "path" : "line")],
      text: this.colours[own ?? (blue ? "path" : "muted")],
    };
  }

  paint() {
    if (!this.drawing) return;
    const [red, green, blue] = getComputedStyle(this.root.parentElement).color.match(/[\d.]+/g).map(Number);
    this.root.classList.toggle("dark", red + green + blue > 3 * 128);
    const style = getComputedStyle(this.root);
    this.colours = Object.fromEntries(COLOURS.map((name) => [name, style.getPropertyValue(`--graph-${name}`).trim()]));
    this.face = style.fontFamily;
    // The layout guessed how wide text is. A wider font is drawn smaller, to stay in its boxes.
    const ruler = Object.assign(element("canvas", "").getContext("2d"), { font: `700 100px ${this.face}` });
    this.shrink = Math.min(1, SAMPLE.width / ruler.measureText(SAMPLE.text).width);
    const now = this.drawing.changes.filter(({ turn }) => turn === this.scene.turn);
    this.changing = new Set(now.flatMap(({ oldFact, newFact }) => [oldFact, newFact]));

    this.edges.update(this.drawing.edges.map(({ id }) => {
      const { hidden, part, width, line, opacity, standing } = this.look(id);
      const isCut = part === "hop" && !this.drawing.answer.sent.includes(id);
      return {
        id,
        hidden,
        width,
        dashes: standing === "old" ? [6, 5] : isCut ? [1, 8] : false,
        color: { color: line, opacity, inherit: false },
        arrows: { to: { enabled: true, scaleFactor: 0.6 } },
      };
    }));
    this.painted = true;
    this.nodes.update(this.drawing.nodes.map((node) => this.box(node)));
    const count = (items) => items.get({ filter: (item) => !item.hidden }).length;
    this.sheet.setAttribute("aria-label",
      `Graph at turn ${this.scene.turn}: ${count(this.nodes)} entities, ${count(this.edges)} facts`);
  }

  // An entity looks like the most prominent of its facts.
  box(node) {
    const { colours, drawing: { answer, fonts } } = this;
    const looks = node.facts.map((id) => this.look(id)).filter((look) => !look.hidden);
    const part = Object.keys(PARTS).find((name) => looks.some((look) => look.part === name));
    const isEnd = answer?.ends.includes(node.id) && (part === "hop" || !answer.hops.length);
    // A hop's old value is outdated for this question, whatever else is still true of it.
    const outdated = looks.length > 0 && (looks.every((look) => look.standing === "old")
      || (part === "replaced" && looks.some((look) => look.part === part && look.standing === "old")));
    const rows = this.rows(node);
    const strong = isEnd ? colours[answer.wrong ? "wrong" : "answer"] : colours.path;
    const stands = part === "hop" || (!outdated && (part === "changing" || (part === "sent" && !answer.hops.length)));
    const [background, border, color] = isEnd && !node.rows ? [strong, strong, colours.page]
      : stands ? [colours.lit, strong, colours.text]
      : part === "unsent" ? [colours.page, `${colours.line}66`, `${colours.muted}aa`]
      : outdated ? [colours.page, colours.old, colours.muted]
      : rows.some((row) => row.changed) ? [colours.changed, colours.old, colours.text]
      : [colours.node, colours.outline, part === "sent" ? colours.muted : colours.text];
    const edges = this.drawing.edges.filter(({ from, to }) => from === node.id || to === node.id);
    const isStray = !node.rows && edges.length > 0 && edges.every(({ id }) => this.look(id).hidden);
    const chosen = node.id === this.scene.card;
    return {
      id: node.id,
      isEnd,
      ...(node.rows && { // vis draws only a record's box
        widthConstraint: { minimum: node.extent[0] - 16 },
        heightConstraint: { minimum: this.height(rows) - 12 },
      }),
      hidden: node.since > this.scene.turn || !(looks.length || node.unlisted) || (isStray && !chosen),
      borderWidth: stands || chosen ? 2.5 : 1,
      shapeProperties: { borderRadius: 6, borderDashes: outdated && !stands ? [4, 3] : false },
      color: { background, border: chosen ? colours.text : border },
      font: { face: this.face, size: this.shrink * (answer?.stops.includes(node.id) ? fonts.stop : fonts.name), color },
    };
  }

  // A record's rows as they stand at the scene's turn.
  rows(node) {
    const { turn } = this.scene;
    return (node.rows ?? []).filter(({ since }) => since <= turn)
      .map((row) => ({ ...row, changed: row.changed !== null && row.changed <= turn }));
  }

  height(rows) {
    const lines = rows.length + rows.filter((row) => row.changed && row.wraps).length;
    return 32 + lines * this.drawing.fonts.rowHeight;
  }

  // vis would put every label at its edge's middle, under other edges. The layout knows better.
  drawText(context) {
    if (!this.painted) return;
    const positions = this.network.getPositions();
    context.save();
    context.textBaseline = "middle";
    for (const { link, share, facts } of this.drawing.labels) {
      const [start, end] = link.map((id) => positions[id]);
      if (!start || !end) continue;
      const shown = facts.filter((id) => !this.look(id).hidden);
      const height = this.drawing.fonts[shown.some((id) => this.part(id) === "hop") ? "hop" : "relation"] * this.drawing.fonts.lineHeight;
      const [x, y] = ["x", "y"].map((axis) => start[axis] + (end[axis] - start[axis]) * share);
      shown.forEach((id, row) => this.drawLabel(context, id, x, y + (row - (shown.length - 1) / 2) * height, height));
    }
    for (const { id, hidden, isEnd, font } of this.nodes.get({ filter: (box) => box.font })) {
      const node = this.drawing.nodes[id];
      if (!hidden && node.rows) this.drawRecord(context, node, positions[id], font.color);
      if (!hidden && isEnd) this.drawTag(context, node, positions[id]);
    }
    context.restore();
  }

  // Writes text from x, or around it, and returns the x at which it ends.
  write(context, text, x, y, { size, colour, bold, struck, centred }) {
    context.font = `${bold ? 700 : 400} ${size * this.shrink}px ${this.face}`;
    const { width } = context.measureText(text);
    const left = centred ? x - width / 2 : x;
    Object.assign(context, { textAlign: "left", fillStyle: colour });
    context.fillText(text, left, y);
    if (struck) context.fillRect(left, y, width, 0.8);
    return left + width;
  }

  drawLabel(context, id, x, y, height) {
    const { part, opacity, standing, text } = this.look(id);
    const { answer, facts, fonts } = this.drawing;
    const isHop = part === "hop";
    const style = { size: isHop ? fonts.hop : fonts.relation, bold: isHop || part === "changing" };
    const width = this.write(context, facts[id].label, 0, y, { ...style, colour: "transparent" });
    const badge = isHop ? 26 : 0;
    const left = x - (width + badge) / 2;
    context.fillStyle = this.colours.page;
    context.fillRect(left - 2, y - height / 2, width + badge + 4, height);
    context.globalAlpha = Math.sqrt(opacity);
    this.write(context, facts[id].label, left + badge, y, { ...style, colour: text, struck: standing === "old" });
    context.globalAlpha = 1;
    if (!isHop) return;
    context.beginPath();
    context.arc(left + 11, y, 11, 0, 2 * Math.PI);
    context.fill();
    this.write(context, answer.hops.indexOf(id) + 1, left + 11, y + 0.5, { ...style, colour: this.colours.page, centred: true });
  }

  drawTag(context, node, { x, y }) {
    const { wrong, stops } = this.drawing.answer;
    const side = node.y > this.drawing.nodes[stops.at(-2)]?.y ? 1 : -1; // away from the chain
    const style = { size: 14, colour: this.colours[wrong ? "wrong" : "answer"], bold: true, centred: true };
    this.write(context, wrong ? "NOT THE ANSWER" : "ANSWER", x, y + side * (node.extent[1] / 2 + 11), style);
  }

  drawRecord(context, node, { x, y }, colour) {
    const { label, column, extent: [width] } = node;
    const rows = this.rows(node);
    const { name, row: size, rowHeight } = this.drawing.fonts;
    const { muted, old } = this.colours;
    const left = x - width / 2 + 8;
    let line = y - this.height(rows) / 2 + 15;
    this.write(context, label, left, line, { size: name, colour, bold: true });
    line += 3;
    for (const { changed, ...row } of rows) {
      line += rowHeight;
      this.write(context, row.name, left, line, { size, colour: muted });
      const end = this.write(context, row.value, left + column, line, { size, colour: changed ? old : colour, struck: changed });
      if (!changed) continue;
      if (row.wraps) line += rowHeight;
      const start = row.wraps || !row.value ? left + column : end + 4;
      this.write(context, `→ ${row.new}`, start, line, { size, colour: row.value ? this.colours.text : old, bold: true });
    }
  }
}
