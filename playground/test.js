// Drives the built playground in Chromium, as a visitor would. SHOTS names a folder for screenshots.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { serve } from "./serve.js";

const server = await serve("build/playground", 0);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close().then(server.close));

const DESKTOP = { viewport: { width: 1280, height: 760 } };
const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };

/** @typedef {import("playwright-core").Page} Page */

/** Keeps the worker's latest replies in `seen`, for the tests to read. */
function overhear() {
  const scope = /** @type {any} */ (window);
  scope.seen = {};
  scope.Worker = class extends Worker {
    /** @param {string} url */
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => Object.assign(scope.seen, data));
    }
  };
}

/**
 * Each visit also checks that nothing is thrown, and that nothing is asked of another host.
 * @param {string} name
 * @param {object} device
 * @param {(page: Page) => Promise<void>} act
 */
function visit(name, device, act) {
  test(name, async () => {
    const context = await browser.newContext(device);
    const page = await context.newPage();
    /** @type {string[]} */
    const faults = [];
    page.setDefaultTimeout(90000);
    page.on("pageerror", (error) => faults.push(error.message));
    context.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
    try {
      await page.addInitScript(overhear);
      await page.goto(server.url);
      await running(page);
      await act(page);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

/** @param {Page} page */
async function running(page) {
  await page.waitForSelector("#state:not([data-state=loading])", { state: "attached" });
  assert.equal(await page.textContent("#error"), "");
  await until(page, "seen.cost");
}

/** @type {(page: Page, condition: string) => Promise<unknown>} */
const until = (page, condition) => page.waitForFunction(condition);
/** @type {(page: Page, name: string) => Promise<unknown> | undefined} */
const shoot = (page, name) =>
  process.env.SHOTS ? page.screenshot({ path: `${process.env.SHOTS}/${name}.png` }) : undefined;

/**
 * Where a point of the level is on the screen, before any zoom.
 * @type {(page: Page, x: number, y: number) => Promise<[number, number]>}
 */
async function onScreen(page, x, y) {
  const [left, top, right, bottom] = await page.evaluate("[...seen.bounds]");
  const box = /** @type {any} */ (await page.locator("#view").boundingBox());
  const scale = Math.min((box.width - 32) / (right - left), (box.height - 124) / (bottom - top));
  return [
    box.x + box.width / 2 + (x - (left + right) / 2) * scale,
    box.y + box.height / 2 - 2 + (y - (top + bottom) / 2) * scale,
  ];
}

/** @type {(page: Page, text: string) => Promise<void>} */
async function write(page, text) {
  await page.click(".cm-content");
  await page.keyboard.press("Control+A");
  await page.keyboard.insertText(text);
}

// An expression for the shapes of one kind, each as its coordinates.
/** @param {number} tag */
const shapes = (tag) => `(() => {
  const found = [];
  for (let at = 0, list = seen.shapes; at < list.length; at += 3 + list[at + 2])
    if (list[at] === ${tag}) found.push([...list.slice(at + 3, at + 3 + list[at + 2])]);
  return found;
})()`;
const [CRATES, OPEN_DOORS] = [shapes(1), shapes(3)];

const SMALLEST = `local prowl = require "prowl"
local zone = prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 9, height = 9 } } }
print("mine")
return { world = prowl.world.new { zone = zone } }`;

visit("the intruder walks by click and by keys, crates drag, doors open and minds read", DESKTOP, async (page) => {
  await page.mouse.click(...(await onScreen(page, 104, 264)));
  await until(page, "Math.abs(seen.npcs[0] - 104) < 3");
  await page.keyboard.down("KeyA");
  await until(page, "seen.npcs[0] < 70");
  await page.keyboard.up("KeyA");

  await page.mouse.move(...(await onScreen(page, 105, 241)));
  await page.mouse.down();
  await page.mouse.move(...(await onScreen(page, 135, 201)), { steps: 4 });
  await page.mouse.up();
  await until(page, `${CRATES}.some(([x, y]) => Math.abs(x - 135) < 11 && Math.abs(y - 201) < 11)`);

  assert.equal(await page.evaluate(`${OPEN_DOORS}.some(([x]) => x < 200)`), false);
  await page.mouse.click(...(await onScreen(page, 184, 96)));
  await until(page, `${OPEN_DOORS}.some(([x]) => x < 200)`);

  await page.mouse.click(...(await onScreen(page, 408, 123)));
  await page.waitForSelector("#mind");
  assert.match((await page.textContent("#mind")) ?? "", /sentry.*guard/s);
  assert.match((await page.textContent("#cost")) ?? "", /\d ms.*4 NPCs/);
  await shoot(page, "heist");
});

visit("each layer changes the picture", DESKTOP, async (page) => {
  await until(page, "seen.paths.length > 0");
  await page.click("#pause");
  const picture = async () => {
    await page.evaluate("delete seen.npcs");
    await until(page, "seen.npcs");
    await page.evaluate("delete seen.npcs");
    await until(page, "seen.npcs");
    return page.evaluate("new Promise(requestAnimationFrame).then(() => document.querySelector('#view').toDataURL())");
  };
  let last = await picture();
  assert.equal((await picture()) === last, true, "a paused picture stands still");
  for (const name of ["Mesh", "Paths", "Cones", "Fog"]) {
    await page.click(`#layers >> text=${name}`);
    const next = await picture();
    assert.equal(next === last, false, name);
    last = next;
  }
});

visit("every example plays", DESKTOP, async (page) => {
  for (const name of ["garrison", "crowd"]) {
    await page.selectOption("#examples", name);
    await running(page);
    const start = await page.evaluate("[...seen.npcs].join()");
    await page.waitForTimeout(process.env.SHOTS ? 12000 : 1000);
    assert.notEqual(await page.evaluate("[...seen.npcs].join()"), start);
    assert.equal(await page.textContent("#error"), "");
    await shoot(page, name);
  }
});

visit("an error points at its line, and an endless loop is stopped", DESKTOP, async (page) => {
  /** @type {[string, RegExp][]} */
  const mistakes = [
    ["local a = 1\nlocal b = = 2", /^Line 2: unexpected symbol/],
    ['local prowl = require "prowl"\n\nprowl.world.new { zones = 1 }', /^Line 3: .*zones/],
    ["\n\n\nwhile true do pcall(function() while true do end end) end", /^Line 4: .*endless/],
    ["local unused = 1", /must end with/],
  ];
  for (const [text, message] of mistakes) {
    await write(page, text);
    await page.locator("#error", { hasText: message }).waitFor();
    if (message.source.includes("zones")) await shoot(page, "error");
  }
  await write(page, SMALLEST);
  await page.locator("#log", { hasText: "mine" }).waitFor();
  assert.equal(await page.isHidden("#error"), true);
});

visit("edits survive a reload, and can be undone", DESKTOP, async (page) => {
  await write(page, SMALLEST);
  await page.reload();
  await page.locator("#log", { hasText: "mine" }).waitFor();
  await page.click("#revert");
  await page.locator("#cost", { hasText: "4 NPCs" }).waitFor();
});

visit("a level of one's own opens, and is kept", DESKTOP, async (page) => {
  for (const file of ["cellar.tmx", "cellar.ldtk", "manor.tmx", "keep.obj"]) {
    await page.setInputFiles("#files", "data/" + file);
    await page.locator("#examples option:checked", { hasText: file }).waitFor({ state: "attached" });
    await running(page);
    await until(page, "seen.npcs.length > 8");
    await shoot(page, file);
  }
  await page.reload();
  await running(page);
  assert.equal(await page.textContent("#examples option:checked"), "keep.obj");
  await page.setInputFiles("#files", { name: "cut.tmx", mimeType: "text/xml", buffer: Buffer.from("<map width=") });
  await page.locator("#error", { hasText: "cut.tmx" }).waitFor();
});

visit("it works by touch on a phone", PHONE, async (page) => {
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), PHONE.viewport.width);
  await page.touchscreen.tap(...(await onScreen(page, 90, 264)));
  await until(page, "Math.abs(seen.npcs[0] - 90) < 4");

  const screen = await page.context().newCDPSession(page);
  /** @type {(type: any, at?: number[]) => Promise<unknown>} */
  const touch = (type, at) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints: at ? [{ x: at[0], y: at[1] }] : [] });
  await touch("touchStart", await onScreen(page, 105, 241));
  await touch("touchMove", await onScreen(page, 120, 220));
  await touch("touchMove", await onScreen(page, 135, 201));
  await touch("touchEnd");
  await until(page, `${CRATES}.some(([x, y]) => Math.abs(x - 135) < 11 && Math.abs(y - 201) < 11)`);

  await page.touchscreen.tap(...(await onScreen(page, 408, 123)));
  await page.waitForSelector("#mind");
  await shoot(page, "phone");
  await page.tap("nav >> text=Code");
  await page.waitForSelector(".cm-content");
  await shoot(page, "phone-code");
});
