// The browser half of screen.py: shows the picture, and reports the pointer and the play clock.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_PIXELS = 10;
const KEYS = "Keyboard: arrows aim, Enter clicks, Shift+arrows drag.";

function add(parent, tag, name) {
  const element = parent.appendChild(document.createElement(tag));
  element.className = `seglab-${name}`;
  return element;
}

// `packed` holds the colour of each run of equal pixels, then the place where each run ends.
function paint(canvas, packed, [width, height]) {
  if (!packed.byteLength) return;
  const start = packed.byteOffset;
  const runs = new Uint32Array(packed.buffer.slice(start, start + packed.byteLength));
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let run = 0, count = runs.length / 2, at = 0; run < count; run++) {
    while (at < runs[count + run]) pixels[at++] = runs[run];
  }
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  canvas.dispatchEvent(new Event("load")); // as an <img> would
}

function fill(box, rows) {
  const table = document.createElement("table");
  for (const [number, texts] of rows.entries()) {
    const row = table.insertRow();
    for (const text of texts) add(row, number ? "td" : "th", "cell").textContent = text;
  }
  box.replaceChildren(table);
}

// Sends one event at a time. While the kernel is busy, a newer drag or tick replaces the
// waiting one, so a slow kernel skips frames and never falls behind.
function makeSender(model) {
  const waiting = [];
  let busy = false;
  function sendNext() {
    busy = waiting.length > 0;
    if (busy) model.send(waiting.shift());
  }
  model.on("msg:custom", sendNext);
  return (event) => {
    if (event.type !== "press" && waiting.at(-1)?.type === event.type) waiting.pop();
    waiting.push(event);
    if (!busy) sendNext();
  };
}

function followMouse(picture, send) {
  function place(event) {
    const box = picture.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }
  picture.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || picture.tabIndex < 0) return;
    picture.setPointerCapture(event.pointerId);
    send({ type: "press", at: place(event) });
  });
  picture.addEventListener("pointermove", (event) => {
    if (picture.hasPointerCapture(event.pointerId)) send({ type: "drag", at: place(event) });
  });
  return place;
}

function followKeys(picture, send, placeOf) {
  const sight = add(picture, "div", "sight");
  let at;
  let dragging = false;
  function aim(place) {
    at = place.map((share) => Math.min(Math.max(share, 0), 1));
    sight.style.left = `${100 * at[0]}%`;
    sight.style.top = `${100 * at[1]}%`;
  }
  aim([0.35, 0.45]);
  picture.addEventListener("pointerup", (event) => {
    aim(placeOf(event));
    dragging = false;
  });
  picture.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) {
      if (event.shiftKey && !dragging) send({ type: "press", at });
      dragging = event.shiftKey;
      const size = [picture.clientWidth, picture.clientHeight];
      aim(at.map((share, axis) => share + (arrow[axis] * ARROW_PIXELS) / size[axis]));
      if (dragging) send({ type: "drag", at });
    } else if (["Enter", " "].includes(event.key) && !event.shiftKey) {
      dragging = false;
      send({ type: "press", at });
    } else return;
    picture.classList.add("seglab-keyed");
    event.preventDefault();
  });
  picture.addEventListener("pointerdown", () => picture.classList.remove("seglab-keyed"));
}

// Otherwise JupyterLab takes keys meant for a control as commands: Enter edits the cell, and
// the arrows leave it. Shift+Enter, Ctrl+S and the like still reach the notebook.
function keepKeys(event) {
  const forNotebook = event.ctrlKey || event.metaKey || event.key === "Escape";
  if (!forNotebook && !(event.key === "Enter" && event.shiftKey)) event.stopPropagation();
}

function render({ model, el }) {
  const problem = add(el, "div", "problem");
  const picture = add(el, "div", "picture");
  const canvas = add(picture, "canvas", "image");
  const [caption, notice, hint, table] = ["caption", "notice", "hint", "table"].map((name) =>
    add(el, "div", name),
  );
  problem.role = "alert";
  caption.role = notice.role = "status";
  picture.role = "application";
  canvas.role = "img";

  const send = makeSender(model);
  followKeys(picture, send, followMouse(picture, send));
  let clock;

  const show = {
    pixels: (packed) => paint(canvas, packed, model.get("size")),
    caption: (text) => (caption.textContent = canvas.ariaLabel = text),
    notice: (text) => (notice.textContent = text),
    problem(text) {
      problem.textContent = text;
      picture.classList.toggle("seglab-stale", text !== "");
    },
    hint(text) {
      hint.textContent = picture.ariaLabel = text && `${text} ${KEYS}`;
      picture.tabIndex = text ? 0 : -1;
    },
    table: (rows) => fill(table, rows),
    playing(playing) {
      clearInterval(clock);
      const pause = 1000 * model.get("frame_seconds");
      if (playing) clock = setInterval(() => send({ type: "tick" }), pause);
    },
  };
  for (const [name, update] of Object.entries(show)) {
    model.on(`change:${name}`, () => update(model.get(name)));
    update(model.get(name));
  }

  // The lab's box is not around this view yet, so wait until the view is laid out.
  const findBox = () => el.closest(".seglab-lab")?.addEventListener("keydown", keepKeys);
  const watcher = new ResizeObserver(findBox);
  watcher.observe(el);

  return () => {
    clearInterval(clock);
    watcher.disconnect();
  };
}

export default { render };
