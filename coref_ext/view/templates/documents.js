"use strict";
// One document shows at a time. The address ends in its number, so it can be linked to.
const picker = document.getElementById("picker");
if (picker) {
  const [filter, previous, next, place] = ["filter", "previous", "next", "place"].map((id) => document.getElementById(id));
  const sections = [...document.querySelectorAll("section")];
  const options = sections.map((section, index) => new Option(section.dataset.name, index + 1));
  const texts = sections.map((each) => `${each.dataset.name}\n${each.querySelector(".text").textContent}`.toLowerCase());

  const show = (number) => {
    picker.value = number;
    if (picker.selectedIndex < 0) picker.selectedIndex = 0;
    sections.forEach((section, index) => (section.hidden = String(index + 1) !== picker.value));
    place.textContent = picker.length ? `${picker.selectedIndex + 1} / ${picker.length}` : "no match";
    previous.disabled = picker.selectedIndex <= 0;
    next.disabled = picker.selectedIndex >= picker.length - 1;
    if (picker.value) history.replaceState(null, "", `#${picker.value}`);
    follow(null);
    showList(false);
    scrollTo(0, 0);
  };
  const narrow = () => {
    const wanted = filter.value.toLowerCase();
    picker.length = 0;
    options.forEach((option, index) => texts[index].includes(wanted) && picker.add(option));
    show(location.hash.slice(1));
  };
  filter.addEventListener("input", narrow);
  picker.addEventListener("change", () => show(picker.value));
  previous.addEventListener("click", () => show(picker.options[picker.selectedIndex - 1].value));
  next.addEventListener("click", () => show(picker.options[picker.selectedIndex + 1].value));
  addEventListener("hashchange", narrow);
  narrow();
}
