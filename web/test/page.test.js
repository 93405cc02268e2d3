// The built page, in Chromium. PICTURE=FILE also saves a screenshot.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { node } from "./apps.js";

const web = fileURLToPath(new URL("..", import.meta.url));
node(web, ["scripts/build-page.js"]);
const folder = join(web, "build/page");
const TYPES = { ".html": "text/html", ".css": "text/css", ".wasm": "application/wasm" };
const missing = new Set();
const server = createServer(({ url }, response) => {
  const name = url.replace("/below/", "") || "index.html";
  if (missing.has(name) || !fs.readdirSync(folder).includes(name))
    return response.writeHead(404).end();
  response.writeHead(200, { "content-type": TYPES[extname(name)] ?? "text/javascript" });
  response.end(fs.readFileSync(join(folder, name)));
});
await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
const address = `http://127.0.0.1:${server.address().port}/below/`;

const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((each) => join(each, "chromium"))
    .find(fs.existsSync);
assert.ok(executablePath, "put chromium on the PATH, or set CHROMIUM");
const browser = await chromium.launch({
  executablePath,
  args: [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
after(async () => {
  await browser.close();
  server.close();
});
const context = await browser.newContext({
  viewport: { width: 1200, height: 900 },
  permissions: ["clipboard-read", "clipboard-write"],
});
context.setDefaultTimeout(240_000);
const [fetched, faults] = [[], []];
context.on("request", (request) => fetched.push(request.url()));
const page = await context.newPage();
page.on("pageerror", (error) => faults.push(error.message));

const text = (id) => page.locator(id).innerText();
const shown = (id, hasText) => page.locator(id, { hasText }).waitFor();
const button = (name) => page.getByRole("button", { name, exact: true });
const ready = () => page.locator("#copy:enabled").waitFor();
const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
async function type(source) {
  await page.getByRole("textbox", { name: "Source" }).press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

test("it shows progress, and can be used, while Python loads", async () => {
  let release;
  const held = new Promise((done) => (release = done));
  await context.route("**/glslopt.zip", (route) => held.then(() => route.continue()));
  await page.goto(address);
  await page.waitForFunction(() => document.querySelector("progress").value > 0.5);
  await page.getByLabel("Fast math").check();
  await page.getByLabel("Fast math").uncheck();
  release();
  await ready();
  assert.ok(await page.locator("progress").isHidden());
});

test("an example is minified, measured, drawn twice and copied", async () => {
  await shown("#size-after", "%)");
  await button("Copy").click();
  await shown("#status", "copied");
  const output = await clipboard();
  assert.match(output, /^#version 300 es\nprecision highp float;uniform/);
  assert.ok((await text("#size-after")).startsWith(`${output.length} bytes`));
  assert.match(await text("#drawn"), /is the same|at most 1 in/);
  const colours = await page.locator("#after").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, 256, 256);
    return new Set(new Uint32Array(data.buffer)).size;
  });
  assert.ok(colours > 500);
});

test("Verify runs both, and loads NumPy only then", async () => {
  assert.ok(!fetched.some((url) => url.includes("numpy")));
  await button("Verify").click();
  await shown("#verdict", /./);
  assert.equal(await page.locator("#verdict").getAttribute("class"), "agreement");
});

test("the keyboard leaves the editor, and steps through the passes", async () => {
  await page.getByRole("textbox", { name: "Source" }).focus();
  const isFocused = () =>
    button("Step through").evaluate((each) => each === document.activeElement);
  for (let presses = 0; !(await isFocused()); presses++) {
    assert.ok(presses < 10);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await shown("#stepper", "Next");
  const first = await text("#change");
  await button("Next").press("Enter");
  assert.notEqual(await text("#change"), first);
  assert.ok(await page.locator("#change .cm-deletedChunk").count());
  if (process.env.PICTURE) await page.screenshot({ path: process.env.PICTURE });
});

test("it fits a phone", async () => {
  await page.setViewportSize({ width: 340, height: 700 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
  await page.setViewportSize({ width: 1200, height: 900 });
});

test("a Shadertoy example is drawn too", async () => {
  await page.getByLabel("Example").selectOption("Tunnel (Shadertoy)");
  await ready();
  assert.match(await text("#output"), /mainImage/);
  assert.match(await text("#drawn"), /is the same|at most/);
});

test("an error is marked where it is, and a shader's text is never HTML", async () => {
  await type("void main() {\n  /* 😀 */ gl_FragColor = vec4(oops);\n}");
  await shown("#messages", "2:31: error");
  assert.equal(await text("#source .cm-lintRange-error"), "oops");
  assert.ok(await button("Copy").isDisabled());
  await type("#error <img src=x><b>bold</b>");
  await shown("#messages", "<img");
  await type("/*! <img src=x><b>bold</b> */\nvoid main() { gl_FragColor = vec4(1); }");
  await shown("#output", "<b>bold</b>");
  assert.equal(await page.locator("main b, main img[src]").count(), 0);
});

test("a link brings back the shader and the options, and a damaged one says so", async () => {
  await type("// é\nvoid main() { gl_FragColor = vec4(0.25 + 0.5); }");
  await page.getByLabel("Level").selectOption("0");
  await button("Share a link").click();
  await shown("#status", "link is copied");
  const link = await clipboard();
  await page.goto(link.slice(0, -9));
  await shown("#status", "damaged");
  await page.goto(link);
  await shown("#output", ".25+.5");
  assert.match(await text("#source .cm-content"), /^\/\/ é/);
  assert.equal(await page.getByLabel("Level").inputValue(), "0");
});

test("long work can be stopped, and a file that does not load is named", async () => {
  await page.getByLabel("Example").selectOption("Archipelago (a long demo)");
  await button("Stop").click();
  await shown("#status", "Stopped");
  missing.add("glslopt.zip");
  await page.getByLabel("Example").selectOption("Rings");
  await shown("#status", "glslopt.zip: 404");
});

test("nothing came from elsewhere, and nothing was thrown", () => {
  assert.deepEqual(
    fetched.filter((url) => !url.startsWith(address)),
    [],
  );
  assert.deepEqual(faults, []);
});
