// The filters of the probe's page. Without this script the page shows everything.
const principle = document.getElementById("filter.principle");
const path = document.getElementById("filter.path");

function filter() {
  const wanted = path.value.trim().toLowerCase();
  let shown = 0;
  let all = 0;
  for (const section of document.querySelectorAll("section")) {
    section.hidden = principle.value !== "" && section.id !== principle.value;
    for (const figure of section.querySelectorAll("figure")) {
      figure.hidden = !figure.querySelector(".place").textContent.toLowerCase().includes(wanted);
      all += 1;
      if (!figure.hidden && !section.hidden) shown += 1;
    }
  }
  document.querySelector("output").textContent = `${shown} of ${all} places`;
}

principle.addEventListener("input", filter);
path.addEventListener("input", filter);
for (const link of document.querySelectorAll("table a")) {
  // The link would lead nowhere while another principle is chosen.
  link.addEventListener("click", () => {
    principle.value = "";
    filter();
  });
}
document.querySelector("nav").hidden = false;
filter();
