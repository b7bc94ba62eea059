// The browser half of upload.py: sends a file piece by piece, and says how far it has got.

const PIECE_BYTES = 2 ** 19;
const PATIENCE_SECONDS = 30;

function render({ model, el }) {
  const [button, input, status] = ["button", "input", "span"].map((tag) =>
    el.appendChild(document.createElement(tag)),
  );
  button.className = "jupyter-widgets jupyter-button widget-button";
  button.textContent = model.get("description");
  Object.assign(input, { type: "file", hidden: true });
  Object.assign(status, { className: "seglab-upload", role: "status" });
  status.style.overflowWrap = "anywhere";

  let acknowledge;
  model.on("msg:custom", (reply) => acknowledge?.(reply.fits));

  async function sendPiece(file, start) {
    const piece = await file.slice(start, start + PIECE_BYTES).arrayBuffer();
    const fits = await new Promise((resolve, reject) => {
      acknowledge = resolve;
      setTimeout(reject, 1000 * PATIENCE_SECONDS);
      model.send({ name: file.name, size: file.size, start }, undefined, [piece]);
    }).catch(() => {
      throw new Error("the kernel is busy or has stopped. Run this cell again");
    });
    if (!fits) throw new Error("a piece went missing");
  }

  async function send(file) {
    const limit = model.get("limit");
    if (file.size > limit) throw new Error(`it is over the limit of ${limit / 1e9} GB`);
    for (let start = 0; start === 0 || start < file.size; start += PIECE_BYTES) {
      status.textContent = ` Sending: ${Math.floor((100 * start) / (file.size || 1))}%`;
      await sendPiece(file, start);
    }
  }

  button.addEventListener("click", () => input.click());
  input.addEventListener("change", async () => {
    const [file] = input.files;
    if (!file) return;
    button.disabled = true;
    status.style.color = "";
    try {
      await send(file);
      status.textContent = ` Sent ${file.name}.`;
    } catch (error) {
      status.textContent = ` ${file.name} was not sent: ${error.message}.`;
      status.style.color = "#d55e00";
    }
    button.disabled = false;
    input.value = ""; // or the same file could not be chosen again
  });
}

export default { render };
