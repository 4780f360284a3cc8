// The panel beside the graph: the timeline of changes, or one entity's history.
// Users' text reaches the page only as text nodes, never as markup.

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

function oldToNew({ was, now }) {
  return [...(was ? [element("s", "", was), " "] : []), "→ ", element("b", "", now)];
}

class Timeline {
  constructor(onPick) {
    this.onPick = onPick;
    this.root = element("section", "graph-timeline");
    this.ticks = element("div", "graph-ticks");
  }

  draw({ changes, unlistedChanges, lastTurn, answer }) {
    this.changes = changes;
    this.rows = changes.map((change, place) => {
      const row = element("button", "graph-change",
        element("span", "graph-turn", change.turn),
        element("span", "", `${change.subject} `, element("i", "", change.relation)),
        element("span", "graph-speaker", change.speaker),
        element("span", "graph-values", ...oldToNew(change)));
      row.title = `Turn ${change.turn}, ${change.speaker}. Click to go there.`;
      const hop = answer?.hops.indexOf(change.newFact) + 1;
      if (hop) row.firstChild.append(element("b", "graph-hop", hop));
      row.addEventListener("click", () => this.onPick(place));
      return row;
    });
    const note = unlistedChanges ? `${unlistedChanges} earlier changes are not listed.`
      : changes.length ? "" : "No value changes in this conversation.";
    this.root.replaceChildren(
      element("header", "", element("b", "", "What changed"), element("span", "graph-source", "turn · speaker")),
      ...(note ? [element("p", "graph-source", note)] : []),
      element("ol", "", ...this.rows.map((row) => element("li", "", row))));
    this.ticks.replaceChildren(...changes.map(({ turn, subject, was, now }, place) => {
      const tick = element("i", "");
      tick.style.left = `${(100 * (turn - 1)) / Math.max(lastTurn - 1, 1)}%`;
      tick.title = `Turn ${turn}: ${subject}, ${was} → ${now}`;
      tick.addEventListener("click", () => this.onPick(place));
      return tick;
    }));
  }

  // Marks the changes of this very turn, fades those to come, and keeps the latest in sight.
  follow(turn) {
    this.rows.forEach((row, place) => {
      row.classList.toggle("future", this.changes[place].turn > turn);
      row.ariaCurrent = this.changes[place].turn === turn;
    });
    const row = this.rows[Math.max(this.changes.findLastIndex((change) => change.turn <= turn), 0)];
    if (!row || turn === this.turn) return;
    this.turn = turn;
    const panel = this.root.parentElement;
    const lowest = row.offsetTop + row.offsetHeight - panel.clientHeight;
    panel.scrollTop = Math.min(Math.max(panel.scrollTop, lowest), row.offsetTop - 30);
  }
}

// An entity's facts up to the view's turn, newest first.
function historyCard(view, id) {
  const { drawing, scene, onAsk } = view;
  const node = drawing.nodes[id];
  const known = node.facts.filter((fact) => view.standing(fact) !== "future").reverse();
  const entry = (index) => {
    const fact = drawing.facts[index];
    const changes = drawing.changes.filter(
      ({ oldFact, newFact, turn }) => turn <= scene.turn && [oldFact, newFact].includes(index));
    const source = [`Turn ${fact.turn}`, fact.speaker, fact.date, fact.when].filter(Boolean);
    const strike = onAsk && scene.correctable
      ? [" ", button("Strike out", "Strike out this fact", () => onAsk("strike", index))] : [];
    return element("li", view.standing(index),
      element("p", "graph-claim", `${fact.subject} `, element("i", "", fact.relation), " ", element("b", "", fact.object)),
      ...changes.map((change) => element("p", "", ...oldToNew(change), ` (turn ${change.turn})`)),
      ...(fact.sentence ? [element("q", "", fact.sentence)] : []),
      element("p", "graph-source", source.join(" · "), ...strike));
  };
  const notes = [
    known.length ? "" : `Nothing is known by turn ${scene.turn}.`,
    node.unlisted ? `${node.unlisted} earlier facts are not listed.` : "",
  ].filter(Boolean);
  return [
    element("header", "", element("b", "", node.name), button("×", "Close the history", () => view.change({ card: null }))),
    ...(onAsk && drawing.part && id !== scene.focus
      ? [button("Show its neighbourhood", "Show its neighbourhood", () => onAsk("centre", id))] : []),
    element("ol", "", ...known.map(entry)),
    ...notes.map((note) => element("p", "graph-source", note)),
  ];
}
