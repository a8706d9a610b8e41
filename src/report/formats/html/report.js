// Sorting, filtering and paging for each table of a report.

const PAGE = 100;

/**
 * @template {"input" | "span" | "button" | "div"} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties) {
  const created = document.createElement(tag);
  Object.assign(created, properties);
  return created;
}

/**
 * A text without its accents, capitals and apostrophes, which people do not type.
 * @param {string} text
 */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replaceAll(/[\p{M}'’]/gu, "")
    .toLowerCase();

/** @param {HTMLTableElement} table */
function enhance(table) {
  const body = table.tBodies[0];
  const rows = [...body.rows].map((row) => ({
    row,
    text: folded([...row.cells].map((cell) => cell.textContent).join(" ")),
  }));
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const count = element("span", { role: "status" });
  const more = element("button", { className: "more", textContent: "Show more" });

  /** @param {number} limit */
  function show(limit) {
    const words = folded(filter.value).split(/\s+/);
    const matching = rows.filter(({ text }) => words.every((word) => text.includes(word)));
    const shown = matching.slice(0, limit).map(({ row }) => Object.assign(row, { hidden: false }));
    body.replaceChildren();
    for (const row of shown) body.append(row);
    count.textContent = `${shown.length.toLocaleString()} of ${matching.length.toLocaleString()}`;
    more.hidden = shown.length === matching.length;
  }

  /** @param {HTMLTableCellElement} heading */
  function sortBy(heading) {
    const first = heading.matches(".number") ? "descending" : "ascending";
    const other = first === "ascending" ? "descending" : "ascending";
    const order = heading.ariaSort === first ? other : first;
    for (const cell of table.rows[0].cells) cell.ariaSort = cell === heading ? order : null;
    const collator = new Intl.Collator(undefined, { numeric: true });
    rows.sort((a, b) => {
      const [x, y] = [a, b].map(({ row }) => row.cells[heading.cellIndex]);
      const difference = x.dataset.value
        ? Number(x.dataset.value) - Number(y.dataset.value)
        : collator.compare(x.textContent, y.textContent);
      return order === "ascending" ? difference : -difference;
    });
    show(PAGE);
  }

  for (const heading of table.rows[0].cells) {
    const onclick = () => sortBy(heading);
    heading.replaceChildren(element("button", { textContent: heading.textContent, onclick }));
  }
  const tools = element("div", { className: "tools" });
  tools.append(filter, count);
  table.before(tools);
  table.after(more);
  filter.addEventListener("input", () => show(PAGE));
  more.addEventListener("click", () => show(body.rows.length * 2));
  addEventListener("beforeprint", () => show(Infinity));
  addEventListener("afterprint", () => show(PAGE));
  show(PAGE);
}

for (const table of document.querySelectorAll("table")) {
  if (table.rows.length > 10) enhance(table);
}
