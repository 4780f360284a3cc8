// Draws what drawing.py lays out, for the dashboard and for stand-alone HTML alike.
// Users' text reaches the page only through textContent and the canvas, never as markup.

const LARGEST_FIT = 1.3;
const FIT_MARGIN = 14;
const LANE_WIDTH = 11;
const DIMMED = 0.3;
const COLOURS = ["page", "text", "muted", "line", "node", "outline", "old", "negated", "path", "lit"];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function button(text, description, onClick) {
  const made = element("button", "", text);
  made.type = "button";
  made.title = description;
  made.setAttribute("aria-label", description);
  made.addEventListener("click", onClick);
  return made;
}

class GraphView {
  // Where given, onCentre is told an entity whose neighbourhood is wanted, and onStrike a false fact.
  constructor(vis, root, { onCentre, onStrike } = {}) {
    Object.assign(this, { root, onCentre, onStrike });
    this.sheet = element("div", "graph-sheet");
    this.card = element("aside", "graph-card");
    this.card.hidden = true;
    this.status = element("span", "graph-status");
    root.append(element("div", "graph-stage", this.sheet, this.card), this.footer());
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
    this.network.on("click", ({ nodes }) => this.select(nodes[0]));
    this.network.on("hoverNode", () => (this.sheet.style.cursor = "pointer"));
    this.network.on("blurNode", () => (this.sheet.style.cursor = ""));
    this.network.on("afterDrawing", (context) => this.drawLabels(context));
    this.network.on("resize", () => setTimeout(() => this.fit()));
    // A bare wheel scrolls the page; otherwise the graph would trap a reader on the way down.
    this.sheet.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey && !document.fullscreenElement) event.stopPropagation();
    }, { capture: true });
    // The style sheet gives the text colour a transition, so a change of theme ends up here.
    root.addEventListener("transitionend", () => this.paint());
  }

  footer() {
    const key = (kind, text) => element("span", `graph-key ${kind}`, text);
    this.pathKey = key("path", "sent");
    const zoom = (factor) => this.network.moveTo({ scale: this.network.getScale() * factor });
    const fullScreen = () =>
      document.fullscreenElement ? document.exitFullscreen() : this.root.requestFullscreen();
    return element("div", "graph-footer",
      key("current", "current"), key("old", "superseded"), key("negated", "negated"), this.pathKey,
      this.status,
      element("span", "graph-tools",
        button("−", "Zoom out", () => zoom(0.8)),
        button("+", "Zoom in", () => zoom(1.25)),
        button("Fit", "Fit the graph", () => this.fit()),
        button("Full screen", "Full screen", fullScreen)));
  }

  // scene: {turn, hideSuperseded, path: fact ids or null, focus: node id or null, status}
  show(drawing, scene) {
    const fingerprint = JSON.stringify(drawing);
    const redrawn = fingerprint !== this.fingerprint;
    const refocused = scene.focus !== this.scene?.focus;
    Object.assign(this, { drawing, scene, fingerprint });
    if (redrawn) {
      this.edges.clear();
      this.nodes.clear();
      this.nodes.add(drawing.nodes.map(({ id, label, shape, x, y }) => ({ id, label, shape, x, y })));
      this.edges.add(drawing.edges.map((edge) => ({ ...edge, smooth: this.curve(edge) })));
      this.fit();
    }
    this.status.textContent = this.status.title = scene.status ?? "";
    this.pathKey.hidden = !scene.path;
    this.select(redrawn || refocused ? (scene.focus ?? undefined) : this.selected);
  }

  // The whole history is here already, so a dragged slider need not wait for the server.
  showTurn(turn) {
    if (!this.scene || turn === this.scene.turn) return;
    this.scene = { ...this.scene, turn };
    this.select(this.selected);
  }

  curve({ from, to, lane }) {
    if (!lane) return false;
    const [start, end] = [this.drawing.nodes[from], this.drawing.nodes[to]];
    const roundness = (Math.abs(lane) * LANE_WIDTH * 2) / Math.hypot(end.x - start.x, end.y - start.y);
    return { enabled: true, type: lane > 0 ? "curvedCW" : "curvedCCW", roundness };
  }

  // To the whole history, not to the present turn, so that nothing moves as the graph grows.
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

  look(id) {
    const standing = this.standing(id);
    const lit = Boolean(this.scene.path?.includes(id));
    const own = { old: "old", negated: "negated" }[standing];
    return {
      standing,
      lit,
      hidden: standing === "future" || (standing === "old" && this.scene.hideSuperseded && !lit),
      line: this.colours[own ?? (lit ? "path" : "line")],
      text: this.colours[own ?? (lit ? "path" : "muted")],
      opacity: this.scene.path?.length && !lit ? DIMMED : 1,
    };
  }

  paint() {
    if (!this.drawing) return;
    const [red, green, blue] = getComputedStyle(this.root.parentElement).color.match(/[\d.]+/g).map(Number);
    this.root.classList.toggle("dark", red + green + blue > 3 * 128);
    const style = getComputedStyle(this.root);
    const colours = Object.fromEntries(COLOURS.map((name) => [name, style.getPropertyValue(`--graph-${name}`).trim()]));
    Object.assign(this, { colours, face: style.fontFamily });

    this.edges.update(this.drawing.edges.map(({ id }) => {
      const { hidden, lit, line, opacity, standing } = this.look(id);
      return {
        id,
        hidden,
        width: lit ? 3 : 1.4,
        dashes: standing === "old" ? [6, 5] : false,
        color: { color: line, opacity, inherit: false },
        arrows: { to: { enabled: true, scaleFactor: lit ? 0.5 : 0.6 } },
      };
    }));
    this.nodes.update(this.drawing.nodes.map((node) => {
      const looks = node.facts.map((id) => this.look(id)).filter((look) => !look.hidden);
      const lit = looks.some((look) => look.lit);
      const outdated = looks.length > 0 && looks.every((look) => look.standing === "old");
      const chosen = node.id === this.selected;
      const dimmed = this.scene.path?.length && !lit && !chosen;
      return {
        id: node.id,
        hidden: node.since > this.scene.turn || !(looks.length || node.unlisted),
        borderWidth: lit || chosen ? 2.5 : 1,
        shapeProperties: { borderRadius: 6, borderDashes: outdated ? [4, 3] : false },
        color: {
          background: lit ? colours.lit : outdated || dimmed ? colours.page : colours.node,
          border: chosen ? colours.text : lit ? colours.path : dimmed ? `${colours.line}66` : outdated ? colours.old : colours.outline,
        },
        font: {
          face: this.face,
          size: this.drawing.fonts.name,
          color: dimmed ? `${colours.muted}99` : outdated ? colours.muted : colours.text,
        },
      };
    }));
    this.sheet.setAttribute("role", "img");
    const count = (items) => items.get({ filter: (item) => !item.hidden }).length;
    this.sheet.setAttribute("aria-label",
      `Graph at turn ${this.scene.turn}: ${count(this.nodes)} entities, ${count(this.edges)} facts`);
  }

  // vis would put every label at its edge's middle, under other edges. The layout knows better.
  drawLabels(context) {
    if (!this.colours) return;
    const { relation: size, lineHeight } = this.drawing.fonts;
    const positions = this.network.getPositions();
    const height = size * lineHeight;
    context.save();
    Object.assign(context, { textAlign: "center", textBaseline: "middle" });
    for (const { link, share, facts } of this.drawing.labels) {
      const [start, end] = link.map((id) => positions[id]);
      if (!start || !end) continue;
      const shown = facts.filter((id) => !this.look(id).hidden);
      const x = start.x + (end.x - start.x) * share;
      shown.forEach((id, row) => {
        const y = start.y + (end.y - start.y) * share + (row - (shown.length - 1) / 2) * height;
        const { lit, opacity, standing, text } = this.look(id);
        const { label } = this.drawing.facts[id];
        context.font = `${lit ? 600 : 400} ${size}px ${this.face}`;
        const { width } = context.measureText(label);
        Object.assign(context, { globalAlpha: 1, fillStyle: this.colours.page });
        context.fillRect(x - width / 2 - 2, y - height / 2, width + 4, height);
        Object.assign(context, { globalAlpha: Math.sqrt(opacity), fillStyle: text });
        context.fillText(label, x, y);
        if (standing === "old") context.fillRect(x - width / 2, y, width, 0.7);
      });
    }
    context.restore();
  }

  select(id) {
    this.selected = id;
    this.paint();
    const node = this.drawing.nodes[id];
    this.card.hidden = !node;
    if (!node) return;
    const onTheRight = this.network.canvasToDOM(this.network.getPosition(id)).x > this.sheet.clientWidth / 2;
    this.card.classList.toggle("left", onTheRight);
    const known = node.facts.filter((fact) => this.standing(fact) !== "future");
    const notes = [
      known.length ? "" : `Nothing is known by turn ${this.scene.turn}.`,
      node.unlisted ? `${node.unlisted} earlier facts are not listed.` : "",
    ].filter(Boolean);
    this.card.replaceChildren(
      element("header", "", element("b", "", node.name), button("×", "Close the history", () => this.select())),
      ...(this.onCentre && this.scene.partial && id !== this.scene.focus
        ? [button("Show its neighbourhood", "Show its neighbourhood", () => this.onCentre(id))] : []),
      element("ol", "", ...known.reverse().map((fact) => this.entry(fact))),
      ...notes.map((note) => element("p", "graph-source", note)));
  }

  entry(id) {
    const fact = this.drawing.facts[id];
    const standing = this.standing(id);
    const replaced = fact.replaced.filter((old) => old.turn <= this.scene.turn);
    const source = [`Turn ${fact.turn}`, fact.speaker, fact.date, fact.when].filter(Boolean);
    const became = standing === "old" && fact.became
      ? [element("p", "graph-was", "replaced by ", element("b", "", fact.became), ` (turn ${fact.supersededAt})`)] : [];
    const strike = this.onStrike && this.scene.correctable
      ? [" ", button("Strike out", "Strike out this fact", () => this.onStrike(id))] : [];
    return element("li", standing,
      element("p", "graph-claim", `${fact.subject} `, element("i", "", fact.relation), " ", element("b", "", fact.object)),
      ...replaced.map((old) => element("p", "graph-was", "was ", element("s", "", old.value), ` (turn ${old.turn})`)),
      ...became,
      ...(fact.sentence ? [element("q", "", fact.sentence)] : []),
      element("p", "graph-source", source.join(" · "), ...strike));
  }
}
