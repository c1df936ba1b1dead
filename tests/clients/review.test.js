// The review page in a real browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { mcpgen, scratch } from "./support.js";

const hostile = "</pre></script><script>window.pwned = 1</script><img src=x onerror='window.pwned = 1'> \"&amp;";

async function open(t, options) {
  const folder = scratch(t);
  const reading = { readOnlyHint: true };
  const tools = Array.from({ length: 250 }, (_, n) => ({ name: `tool_${n}`, description: "Reads.", annotations: reading }));
  tools[7] = { name: "wipe", description: "Wipes.", annotations: { destructiveHint: true }, policy: { confirm: true } };
  const properties = { [hostile]: { enum: [hostile], description: hostile } };
  tools[9] = { ...tools[9], description: `${hostile}\u202e${"x".repeat(300)}`, inputSchema: { type: "object", properties } };
  writeFileSync(join(folder, "spec.json"), JSON.stringify({ server: { name: hostile, version: hostile }, tools }));
  mcpgen(folder, "new", "large", "--spec", "spec.json");
  const code = `// ${hostile}\nfn helper() { std::fs::write("needle", r#"${hostile}"#); }\n`;
  appendFileSync(join(folder, "large/src/handlers/tools/tool_9.rs"), code);
  mcpgen(folder, "review", "large", "--html", "review.html");

  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage({ offline: true, ...options });
  const trouble = [];
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("request", (request) => request.url().endsWith("review.html") || trouble.push(request.url()));
  await page.goto(pathToFileURL(join(folder, "review.html")).href);
  assert.deepEqual(trouble, []);
  return page;
}

const shown = (page) => page.locator(".overview tbody tr:visible a").allTextContents();

test("the riskiest come first, side by side with their code, and text stays text", async (t) => {
  const page = await open(t);
  assert.deepEqual((await shown(page)).slice(0, 2), ["tool_9", "wipe"]);
  const card = page.locator("article").first();
  assert.ok((await card.locator(".reads").textContent()).startsWith(`${hostile}\\u{202e}`));
  assert.equal(await card.locator(".reads mark").textContent(), "\\u{202e}");
  assert.ok((await card.locator(".source .flagged").textContent()).includes(hostile));
  assert.equal(await page.locator("img, script:not([type=module])").count(), 0);
  assert.equal(await page.evaluate("window.pwned"), undefined);
  const [left, right] = await Promise.all([0, 1].map((side) => card.locator("section").nth(side).boundingBox()));
  assert.ok(left.y === right.y && left.x + left.width <= right.x);
});

test("search, filters and moving work from the keyboard", async (t) => {
  const page = await open(t);
  await page.keyboard.press("j");
  await page.keyboard.press("j");
  assert.match(await page.locator("article:focus h2").textContent(), /^wipe/);
  await page.keyboard.type("/needle");
  assert.deepEqual(await shown(page), ["tool_9"]);
  await page.getByRole("searchbox").fill("");
  await page.getByLabel("Claimed effect").selectOption("destructive");
  assert.deepEqual(await shown(page), ["wipe"]);
  assert.equal(await page.locator("article:visible").count(), 1);
});

test("a narrow dark screen needs no sideways scrolling", async (t) => {
  const page = await open(t, { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  assert.ok(await page.evaluate("document.documentElement.scrollWidth <= 360"));
  assert.equal(await page.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(17, 20, 24)");
});
