// Each row of a table is a tbody of its own, so that its examples move and hide with it.
const player = document.querySelector("audio");
const tip = document.getElementById("tip");
const byName = new Intl.Collator("en", { numeric: true }).compare;

function sortBy(heading) {
  const table = heading.closest("table");
  const isNumber = heading.classList.contains("number");
  const rising = heading.ariaSort ? heading.ariaSort === "descending" : !isNumber;
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = rising ? "ascending" : "descending";
  const text = (body) => body.rows[0].cells[heading.cellIndex].textContent;
  const number = (body) => parseFloat(text(body).replace(/[,<]/g, ""));
  const sign = rising ? 1 : -1;
  const order = isNumber
    ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b))
    : (a, b) => sign * byName(text(a), text(b));
  table.append(...[...table.tBodies].sort(order));
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("thead button")) {
    sortBy(target.parentElement);
  } else if (target.matches(".open")) {
    const examples = target.closest("tr").nextElementSibling;
    examples.hidden = !examples.hidden;
    target.ariaExpanded = String(!examples.hidden);
  } else if (target.matches(".play")) {
    player.src = target.dataset.clip;
    player.play().catch((error) => {
      // A second click cuts the first clip short.
      if (error.name !== "AbortError") throw error;
    });
  }
});

document.addEventListener("input", ({ target }) => {
  const words = target.value.normalize().toLowerCase().split(/\s+/);
  for (const body of target.parentElement.querySelector("table").tBodies) {
    const text = [...body.rows[0].cells].map((cell) => cell.textContent).join(" ").normalize().toLowerCase();
    body.hidden = !words.every((word) => text.includes(word));
  }
});

document.addEventListener("pointermove", ({ target, clientX, clientY }) => {
  const mark = target.closest?.("[data-tip]");
  tip.hidden = !mark;
  if (mark) {
    tip.textContent = mark.dataset.tip;
    tip.style.left = `${Math.min(clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${clientY + 12}px`;
  }
});
