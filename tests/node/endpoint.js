// A real SPARQL engine on loopback.

import { text } from "node:stream/consumers";

import { Store } from "oxigraph";
import { listen } from "./support.js";

const PREFIXES = `PREFIX wd: <http://www.wikidata.org/entity/>
  PREFIX wdt: <http://www.wikidata.org/prop/direct/>
  PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
  PREFIX schema: <http://schema.org/>`;

/**
 * @param {import("node:test").TestContext} test
 * @param {string} turtle
 */
export async function endpoint(test, turtle) {
  const store = new Store();
  store.load(`${PREFIXES}\n${turtle}`, { format: "text/turtle" });
  const address = await listen(test, async (request, response) => {
    const form = request.method === "POST" ? await text(request) : request.url?.split("?")[1];
    const query = new URLSearchParams(form).get("query") ?? "";
    response.end(store.query(query, { results_format: "application/sparql-results+json" }));
  });
  return {
    url: `${address}/sparql`,
    /** @param {string} update */
    edit: (update) => store.update(`${PREFIXES}\n${update}`),
  };
}
