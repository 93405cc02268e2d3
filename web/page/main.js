// The page. Whatever comes from a shader or a link is only ever set as text.
import { compare, draw } from "./drawing.js";
import { mark, rangeOf, sourceEditor, viewer } from "./editors.js";
import { Engine } from "./engine.js";
import { EXAMPLES } from "./examples.js";
import { decode, encode, gzipSize } from "./links.js";

const TYPING_PAUSE = 400;

/** @type {(id: string) => any} */
const $ = (id) => document.getElementById(id);
/** @type {any[]} */
const controls = [...$("options").querySelectorAll("[name]")];
const editor = sourceEditor($("source"), () => {
  $("example").value = "";
  changed(TYPING_PAUSE);
});
const showOutput = viewer($("output"), "Output");
const showChange = viewer($("change"), "What the pass changed");
const engine = new Engine((fraction) => {
  if (fraction < 1) $("progress").value = fraction;
  else $("progress").removeAttribute("value");
  $("status").textContent = fraction < 1 ? "Downloading Python…" : "Starting Python…";
});

/** Counts edits and requests, so that the answer to an older one is dropped. */
let turn = 0;
let timer = 0;
let output = "";
/** @type {{ name: string, summary: string, before: string, after: string }[]} */
let steps = [];
let knowsChoices = false;
/** What to say in place of "Done". */
let notice = "";

function currentState() {
  const values = controls.map(({ name, type, checked, value }) => [
    name,
    type === "checkbox" ? checked : name === "level" ? Number(value) : value,
  ]);
  const options = Object.fromEntries(values.filter(([, value]) => value !== "" && value !== false));
  return { source: editor.state.doc.toString(), options };
}

/** @param {import("./links.js").State} state */
function load({ source, options }) {
  for (const control of controls) {
    const value = options[control.name] ?? (control.name === "level" ? 2 : "");
    if (control.type === "checkbox") control.checked = value === true;
    else {
      // Until Python has told the choices, take the link's word for it.
      if (!knowsChoices && control.name !== "level") offer(control, [String(value)]);
      control.value = String(value);
      if (control.selectedIndex < 0) control.selectedIndex = 0;
    }
  }
  editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: source } });
  changed(0);
}

/** @param {string} name */
function loadExample(name) {
  if (EXAMPLES[name]) load(EXAMPLES[name]);
  $("example").value = name;
}

async function loadLink() {
  if (location.hash.length < 2) return loadExample(Object.keys(EXAMPLES)[0]);
  try {
    load(await decode(location.hash.slice(1)));
  } catch {
    loadExample(Object.keys(EXAMPLES)[0]);
    notice = "That link is damaged or cut short, so this is an example.";
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 * @param {boolean} [isAll] whether the others go
 */
function offer(select, names, isAll = false) {
  const { value } = select;
  if (isAll) select.length = 1;
  for (const name of names)
    if (![...select.options].some((option) => option.value === name))
      select.add(new Option(name, name));
  select.value = names.includes(value) || !isAll ? value : "";
}

/** @param {number} pause */
function changed(pause) {
  turn++;
  for (const id of ["verify", "copy", "trace"]) $(id).disabled = true;
  for (const id of ["stepper", "change"]) $(id).hidden = true;
  for (const id of ["verdict", "summary"]) $(id).textContent = "";
  clearTimeout(timer);
  timer = window.setTimeout(optimize, pause);
}

/**
 * @param {string} status
 * @param {boolean} isBusy
 */
function say(status, isBusy = false) {
  $("status").textContent = status;
  $("progress").hidden = $("stop").hidden = !isBusy;
  $("progress").removeAttribute("value");
}

/**
 * Null if the answer is no longer wanted.
 * @param {string} doing
 * @param {object} request
 */
async function ask(doing, request) {
  const own = ++turn;
  say(doing, true);
  const answer = await engine.ask(request);
  if (own !== turn || !answer) return null;
  say("Done.");
  return answer;
}

async function optimize() {
  if (!knowsChoices) {
    const about = await ask("Starting…", { command: "version" });
    if (!about || about.error) return about && say(about.error);
    offer($("options").elements.stage, about.stages, true);
    offer($("options").elements.host, about.hosts, true);
    knowsChoices = true;
  }
  const state = currentState();
  const answer = await ask("Optimizing…", { ...state, drawing: true });
  if (!answer) return;
  output = answer.outputs?.map((/** @type {any} */ { code }) => code).join("\n") ?? "";
  showOutput(output);
  for (const id of ["verify", "copy", "trace"]) $(id).disabled = Boolean(answer.error);
  showMessages(answer.diagnostics ?? []);
  showDrawing(answer.drawing ?? { reason: "" });
  if (answer.error) say(answer.kind === "shader" ? "The shader has errors." : answer.error);
  else if (notice) say(notice);
  notice = "";
  const [before, after] = await Promise.all([state.source, output].map(sizeOf));
  $("size-before").textContent = before.text;
  const share = `${Math.round((100 * after.bytes) / before.bytes)}%`;
  $("size-after").textContent = output ? `${after.text} (${share})` : "";
}

/** @param {string} text */
async function sizeOf(text) {
  const [bytes, zipped] = [new Blob([text]).size, await gzipSize(text)];
  return {
    bytes,
    text: `${bytes.toLocaleString("en")} bytes, ${zipped.toLocaleString("en")} gzipped`,
  };
}

/** @param {import("./editors.js").Diagnostic[]} diagnostics */
function showMessages(diagnostics) {
  mark(editor, diagnostics);
  const items = diagnostics.map((each) => {
    const [item, button] = [document.createElement("li"), document.createElement("button")];
    button.textContent = `${each.line}:${each.column}: ${each.severity}: ${each.message}`;
    button.className = each.severity;
    button.onclick = () => {
      editor.dispatch({ selection: { anchor: rangeOf(editor, each).from }, scrollIntoView: true });
      editor.focus();
    };
    item.append(button);
    return item;
  });
  $("messages").replaceChildren(...items);
}

/** @param {Record<string, string>} drawing */
function showDrawing({ reason, vertex, before, after }) {
  $("pictures").hidden = true;
  try {
    $("drawn").textContent =
      reason ?? compare(draw($("before"), vertex, before), draw($("after"), vertex, after));
    $("pictures").hidden = reason !== undefined;
  } catch (error) {
    $("drawn").textContent = /** @type {Error} */ (error).message;
  }
}

/** @param {number} wanted */
function showStep(wanted) {
  const at = Math.max(0, Math.min(wanted, steps.length - 1));
  $("step").selectedIndex = at;
  $("summary").textContent = steps[at].summary;
  showChange(steps[at].after, steps[at].before);
}

/**
 * @param {string} text
 * @param {string} done
 * @param {string} otherwise
 */
async function copy(text, done, otherwise) {
  try {
    await navigator.clipboard.writeText(text);
    $("status").textContent = done;
  } catch {
    $("status").textContent = `The browser would not copy. ${otherwise}`;
  }
}

$("verify").onclick = async () => {
  const { source, options } = currentState();
  const answer = await ask("Verifying…", { source, options: { ...options, verify: true } });
  if (!answer) return;
  $("verdict").className = answer.verdict?.kind ?? "error";
  $("verdict").textContent = answer.verdict?.message ?? answer.error;
};
$("trace").onclick = async () => {
  const state = currentState();
  const answer = await ask("Following the passes…", { ...state, steps: true });
  if (!answer) return;
  steps = answer.steps ?? [];
  $("stepper").hidden = $("change").hidden = !steps.length;
  $("step").replaceChildren(
    ...steps.map(({ name }, at) => new Option(`${at + 1}/${steps.length} ${name}`)),
  );
  $("summary").textContent = answer.error ?? "No pass changed anything.";
  if (steps.length) showStep(0);
  if (state.options.minify) say("Done. Minifying also tries passes whose work it then drops.");
};
$("share").onclick = async () => {
  history.replaceState(null, "", `#${await encode(currentState())}`);
  await copy(location.href, "The link is copied.", "The link is in the address bar.");
};
$("stop").onclick = () => {
  engine.stop();
  say("Stopped. Edit the shader or an option to start again.");
};
$("copy").onclick = () => copy(output, "The output is copied.", "Select the output to copy it.");
$("previous").onclick = () => showStep($("step").selectedIndex - 1);
$("next").onclick = () => showStep($("step").selectedIndex + 1);
$("step").onchange = () => showStep($("step").selectedIndex);
$("example").onchange = () => loadExample($("example").value);
for (const control of controls) control.onchange = () => changed(0);
addEventListener("hashchange", loadLink);

offer($("example"), Object.keys(EXAMPLES));
loadLink();
