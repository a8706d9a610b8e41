// The real binary in a directory of its own, and real Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import axe from "axe-core";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */

export const binary = resolve(
  process.env.IMPLICATA ?? fileURLToPath(new URL("../../target/debug/implicata", import.meta.url)),
);

/** @param {Pick<TestContext, "after">} test */
export function sandbox(test, endpoint = "http://127.0.0.1:9/none") {
  const cwd = mkdtempSync(join(tmpdir(), "implicata-"));
  test.after(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "config.toml"), `endpoint = '${endpoint}'`);
  const env = {
    IMPLICATA_CONFIG: join(cwd, "config.toml"),
    IMPLICATA_CACHE_DIR: join(cwd, "cache"),
    IMPLICATA_DATA_DIR: join(cwd, "saved"),
  };
  /** @type {(args: string[], input?: string) => string} */
  const run = (args, input = "") =>
    execFileSync(binary, args, { cwd, env, input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 30 });
  return {
    cwd,
    env,
    run,
    /** @type {(...args: string[]) => any} */
    json: (...args) => JSON.parse(run([...args, "--format", "json"])),
    /** @type {(name: string, text: string) => string} */
    write: (name, text) => (writeFileSync(join(cwd, name), text), join(cwd, name)),
    /** @param {string[]} args */
    async serve(...args) {
      const port = args.includes("--port") ? [] : ["--port", "0"];
      const server = spawn(binary, ["serve", ...port, ...args], {
        cwd,
        env,
        stdio: ["ignore", "pipe", "inherit"],
      });
      test.after(() => server.kill());
      const links = [];
      for await (const line of createInterface(server.stdout)) {
        if (!line.includes("http")) break;
        links.push(line.slice(line.indexOf("http")));
      }
      return {
        link: links[0],
        invitation: links[1],
        stop: () => (server.kill("SIGKILL"), once(server, "exit")),
      };
    },
  };
}

/**
 * A page in a browser process of its own. The test fails on any error or foreign request in it.
 * @param {Pick<TestContext, "after">} test
 * @param {string} link
 * @param {BrowserContextOptions} options
 */
export async function visit(test, link, options = {}) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-quic",
      "--disable-sync",
    ],
  });
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    locale: "en-GB",
    ...options,
  });
  context.setDefaultTimeout(10_000);
  const page = await context.newPage();
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on(
    "console",
    (message) => message.text().includes("Content Security Policy") && faults.push(message.text()),
  );
  page.on(
    "request",
    (request) => /^(blob:)?(http:\/\/127\.0\.0\.1:|file:)/.test(request.url()) || faults.push(request.url()),
  );
  test.after(async () => {
    if (process.env.SCREENSHOTS)
      await page
        .screenshot({ path: join(process.env.SCREENSHOTS, "last.png"), fullPage: true })
        .catch(() => null);
    await browser.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(link);
  return page;
}

/**
 * Checks a screen with axe-core, in light and dark and at phone width.
 * If SCREENSHOTS names a directory, each is saved there.
 * @param {Page} page
 * @param {string} name
 */
export async function inspect(page, name) {
  const usual = page.viewportSize() ?? { width: 1280, height: 800 };
  await page.evaluate(axe.source);
  for (const [variant, colorScheme, viewport] of /** @type {const} */ ([
    ["phone", "light", { width: 375, height: 740 }],
    ["dark", "dark", usual],
    ["light", "light", usual],
  ])) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: join(process.env.SCREENSHOTS, `${name}-${variant}.png`),
        fullPage: !(await page.locator("dialog").count()),
      });
    /** @type {axe.AxeResults} */
    const { violations } = await page.evaluate("axe.run()");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(
      serious.map(({ id, nodes }) => `${name}, ${variant}: ${id} ${nodes[0].html}`),
      [],
    );
    assert.ok(
      await page.evaluate("document.documentElement.scrollWidth <= innerWidth"),
      `${name}, ${variant}: too wide`,
    );
  }
}

export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true };

/**
 * Another tab of the same browser.
 * @type {(page: Page, address: string) => Promise<Page>}
 */
export async function tab(page, address) {
  const other = await page.context().newPage();
  await other.goto(address);
  return other;
}

/** @type {(page: Page, name: string | RegExp) => Promise<void>} */
export const click = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

/**
 * Presses a key once a person could have read what it answers.
 * @type {(page: Page, key: string) => Promise<void>}
 */
export const answer = (page, key) => read(page).then(() => page.keyboard.press(key));

/**
 * Stops the page's clock during `work`, so that its keys come at one moment on any machine.
 * @type {(page: Page, work: () => Promise<void>) => Promise<void>}
 */
export async function atOnce(page, work) {
  await read(page);
  await page.evaluate("void (performance.now = ((now) => () => now)(performance.now()))");
  await work();
  await page.evaluate("delete performance.now");
}

/** @type {(page: Page) => Promise<void>} */
export const read = (page) => page.waitForTimeout(400);

/** @type {(page: Page, text: string | RegExp) => Promise<void>} */
export const sees = (page, text) => page.getByText(text).first().waitFor();

/** @type {(page: Page, name: string) => Promise<string>} */
export async function download(page, name) {
  // Chromium drops the eleventh download in a second.
  await page.waitForTimeout(120);
  const [file] = await Promise.all([page.waitForEvent("download"), click(page, name)]);
  return readFileSync(await file.path(), "utf8");
}

/**
 * Serves on loopback until the test ends.
 * @param {Pick<TestContext, "after">} test
 * @param {import("node:http").RequestListener} respond
 */
export async function listen(test, respond) {
  const server = createServer(respond).listen(0, "127.0.0.1");
  test.after(() => (server.close(), server.closeAllConnections()));
  await once(server, "listening");
  return `http://127.0.0.1:${/** @type {{port: number}} */ (server.address()).port}`;
}

/** @param {string} program */
export const onPath = (program) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((directory) => join(directory, program))
    .find((path) => existsSync(path));

/**
 * Calls the API as a page would.
 * @type {(link: string, action: string, body?: object, token?: string) => Promise<any>}
 */
export async function call(link, action, body = {}, token = link.split("=")[1]) {
  const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
  const response = await fetch(new URL(`api/${action}`, link), {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  return { status: response.status, .../** @type {object} */ (await response.json()) };
}

/**
 * The MCP project's own client, connected to `implicata mcp`.
 * @param {Pick<TestContext, "after">} t
 * @param {ReturnType<typeof sandbox>} box
 * @param {string[]} args
 */
export async function connect(t, { cwd, env }, ...args) {
  const client = new Client({ name: "script", version: "1" });
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp", ...args], cwd, env }));
  t.after(() => client.close());
  /** @type {(name: string, input?: Record<string, unknown>) => Promise<any>} */
  const tool = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    const { text } = /** @type {{text: string}} */ (content[0]);
    return isError ? { error: text } : JSON.parse(text);
  };
  return { client, tool };
}
