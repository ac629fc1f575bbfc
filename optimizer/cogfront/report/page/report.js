// Every picture is drawn in Python. This only chooses among the drawings, moves the predicted marks and fills in text.
const byId = (id) => document.getElementById(id);
const read = (id) => JSON.parse(byId(id).textContent);
const POINT = /([ML])(-?[\d.]+) (-?[\d.]+)/g;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function number(value, digits = 4) {
  if (Number.isNaN(value)) return "n/a";
  const size = Math.abs(value);
  if (size === Infinity) return value > 0 ? "above 3e+38" : "below -3e+38";
  if (size >= 100 && size < 1e6) return String(Number(value.toFixed(1)));
  const rounded = Number(value.toPrecision(digits));
  return size && (size < 1e-4 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

function offerDownloads(tables) {
  for (const button of document.querySelectorAll("[data-save]")) {
    button.addEventListener("click", () => {
      const name = button.dataset.save;
      const link = element("a");
      link.href = URL.createObjectURL(new Blob([tables[name] ?? cleanSvg(button.closest("figure"))]));
      link.download = name;
      link.click();
    });
  }
}

function cleanSvg(figure) {
  const copy = figure.querySelector("svg").cloneNode(true);
  copy.querySelectorAll(".ring").forEach((ring) => ring.remove());
  return new XMLSerializer().serializeToString(copy);
}

class Theory {
  constructor(given) {
    Object.assign(this, given);
    for (const [name, text] of Object.entries(this.numbers)) {
      this.numbers[name] = new Float32Array(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
    }
  }

  row(name, member) {
    const width = this.numbers[name].length / this.members.length;
    const start = width * this.members.indexOf(member);
    return Array.from(this.numbers[name].subarray(start, start + width));
  }

  title(member) {
    return `${this.name}, member ${member + 1} of ${this.size}`;
  }
}

class Explorer {
  constructor(data) {
    Object.assign(this, data);
    this.theories = new Map(data.theories.map((one) => [one.position, new Theory(one)]));
    for (const theory of this.theories.values()) byId("theory").add(new Option(theory.name, theory.position));
    byId("theory").addEventListener("change", ({ target }) => this.choose(Number(target.value)));
    byId("preset").addEventListener("change", ({ target }) => this.show(Number(target.value), target.selectedIndex));
    byId("member").addEventListener("input", ({ target }) => this.show(this.theory.members[target.value]));
    byId("values").addEventListener("toggle", () => this.listValues());
    this.pictures = [...document.querySelectorAll("figure .scroll > svg")].map((svg) => new Picture(svg, this));
    this.choose(...data.first);
  }

  choose(position, member) {
    const theory = (this.theory = this.theories.get(position));
    byId("theory").value = position;
    byId("member").max = theory.members.length - 1;
    const other = Object.assign(new Option("another member", ""), { disabled: true });
    const bests = theory.bests.map(([column, best]) => new Option(`best on ${this.criteria[column].name}`, best));
    byId("preset").replaceChildren(new Option("the compromise", theory.compromise), ...bests, other);
    this.show(member ?? theory.compromise);
  }

  show(member, preset) {
    this.member = member;
    const { theory } = this;
    const row = (name) => theory.row(name, member);
    const presets = [...byId("preset").options];
    byId("preset").selectedIndex = preset ?? presets.findIndex((one) => one.disabled || one.value === String(member));
    byId("member").value = theory.members.indexOf(member);

    const [completed] = row("completed");
    const standing = row("global")[0] ? "on the global front" : "dominated by another theory";
    const failures = completed < 1 ? `; ${number(100 - 100 * completed, 2)}% of its runs failed` : "";
    byId("chosen").textContent = `${theory.title(member)}: ${standing}${failures}`;
    this.listFacts(row);
    this.drawPanels(row);
    this.listValues();
    for (const picture of this.pictures) picture.ring(theory.position, member);
  }

  listFacts(row) {
    const { theory } = this;
    const fact = (name, text) => element("span", element("i", name), ` ${text}`);
    const [genotype, scores, errors] = ["genotypes", "scores", "errors"].map(row);
    const parameters = theory.parameters.map(({ name, fixed, options }, k) =>
      fact(name, (options[genotype[k]] ?? Number(genotype[k].toPrecision(5))) + (fixed ? " (fixed)" : "")),
    );
    byId("member-parameters").replaceChildren(...parameters);
    const score = (k) => {
      if (theory.lacks.includes(k)) return "n/a";
      if (Number.isNaN(scores[k])) return "no score";
      return number(scores[k]) + (errors[k] > 1e-12 ? ` ± ${number(errors[k], 2)}` : "");
    };
    const named = this.criteria.map(({ name, heldOut }, k) => fact(name + (heldOut ? " (held out)" : ""), score(k)));
    byId("member-scores").replaceChildren(...named);

    const cautions = [];
    if (theory.provisional) cautions.push("Provisional: these runs selected the member, and so flatter it.");
    if (this.member !== theory.compromise && this.criteria.some((one) => one.heldOut)) {
      cautions.push("A held-out score is a fair test only of a member that was chosen without looking at it.");
    }
    Object.assign(byId("member-caution"), { textContent: cautions.join(" "), hidden: !cautions.length });
  }

  drawPanels(row) {
    const [predicted, signed, rmse] = ["predicted", "signedRSquared", "rmse"].map(row);
    const drawn = this.panels.map((panel, k) => {
      const values = panel.slots.map((slot) => predicted[slot]);
      if (values.every(Number.isNaN)) return element("p", element("b", panel.title), `: no prediction of ${panel.measure}.`);
      const fits = ({ low, high }) => values.every((value) => !(value < low || value > high));
      const drawing = panel.drawings.find(fits) ?? panel.drawings.at(-1);
      drawing.parsed ??= new DOMParser().parseFromString(drawing.svg, "image/svg+xml").documentElement;
      const svg = document.importNode(drawing.parsed, true);
      for (const path of svg.querySelectorAll("[data-predicted]")) {
        path.setAttribute("stroke", this.theory.colour);
        path.setAttribute("d", moved(path, values));
      }
      const rSquared = number(Math.abs(signed[k]), 3) + (signed[k] < 0 ? " (r < 0)" : "");
      svg.querySelector("[data-fit]").textContent = `r² = ${rSquared}, RMSE = ${number(rmse[k], 3)}`;
      return svg;
    });
    byId("panels").replaceChildren(...drawn);
  }

  listValues() {
    if (!byId("values").open) return;
    const predicted = this.theory.row("predicted", this.member);
    const cell = (text, k) => Object.assign(element("td", text), { className: k > 2 ? "n" : "" });
    const rows = this.panels.flatMap(({ title, measure, rows, human, slots }) =>
      rows.map((name, k) => element("tr", ...[title, measure, name, number(human[k]), number(predicted[slots[k]])].map(cell))),
    );
    byId("values").querySelector("tbody").replaceChildren(...rows);
  }
}

// A path with one point for each value, at that value's height. Points with no value are dropped.
function moved(path, values) {
  const [zero, slope] = path.dataset.predicted.split(" ").map(Number);
  const points = path.getAttribute("d").split(/(?=[ML])/);
  const place = (point, k) => point.replace(POINT, (_, verb, x) => `${verb}${x} ${(zero + slope * values[k]).toFixed(1)}`);
  return points.map((point, k) => (Number.isFinite(values[k]) ? place(point, k) : "")).join("").replace(/^L/, "M");
}

// A figure in which theories can be picked out and members chosen.
class Picture {
  constructor(svg, explorer) {
    this.svg = svg;
    this.marks = [...svg.querySelectorAll("[data-members]")].flatMap((path) => {
      const theory = explorer.theories.get(Number(path.dataset.theory));
      const members = path.dataset.members.split(" ").map(Number);
      const points = [...path.getAttribute("d").matchAll(POINT)];
      return points.map(([, , x, y], k) => ({ theory, member: members[k], x: Number(x), y: Number(y) }));
    });
    svg.addEventListener("pointermove", (event) => this.point(event, this.nearest(event)));
    svg.addEventListener("pointerleave", (event) => this.point(event));
    svg.addEventListener("click", (event) => {
      const mark = this.nearest(event);
      if (!mark?.theory.members.includes(mark.member)) return;
      explorer.choose(mark.theory.position, mark.member);
      byId("predictions").scrollIntoView();
    });
  }

  nearest(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const distance = (mark) => Math.hypot(mark.x - at.x, mark.y - at.y);
    return this.marks.filter((mark) => distance(mark) < 8).sort((a, b) => distance(a) - distance(b))[0];
  }

  point(event, mark) {
    const picked = mark ? String(mark.theory.position) : event.target.dataset.theory;
    for (const shape of this.svg.querySelectorAll("[data-theory]")) {
      shape.classList.toggle("dim", picked !== undefined && shape.dataset.theory !== picked);
    }
    const held = mark?.theory.members.includes(mark.member);
    const tip = byId("tip");
    tip.hidden = !mark;
    tip.textContent = mark ? mark.theory.title(mark.member) + (held ? "" : " (not in this page's sample)") : "";
    Object.assign(tip.style, { left: `${event.clientX + 14}px`, top: `${event.clientY + 14}px` });
    this.svg.style.cursor = held ? "pointer" : "";
  }

  ring(position, member) {
    this.svg.querySelectorAll(".ring").forEach((ring) => ring.remove());
    const theory = this.marks.find((mark) => mark.theory.position === position)?.theory;
    if (member === theory?.compromise) return;
    for (const { x, y } of this.marks.filter((mark) => mark.theory === theory && mark.member === member)) {
      const ring = document.createElementNS(this.svg.namespaceURI, "circle");
      for (const [name, value] of Object.entries({ class: "ring", cx: x, cy: y, r: 7 })) ring.setAttribute(name, value);
      this.svg.append(ring);
    }
  }
}

offerDownloads(read("downloads"));
const members = read("members");
if (members) new Explorer(members);
