"use strict";
const form = document.querySelector("form");
const [submit, failure, result] = ["form button", "#failure", "#result"].map((each) => document.querySelector(each));

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  return field.type === "number" ? field.valueAsNumber : field.value; // an empty number is sent as null
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (submit.disabled) return;
  const fields = [...form.elements].filter((field) => field.name);
  const body = JSON.stringify(Object.fromEntries(fields.map((field) => [field.name, valueOf(field)])));
  const token = document.getElementById("token")?.value.trim();
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  Object.assign(submit, { disabled: true, textContent: "Resolving…" });
  failure.textContent = result.textContent = "";
  try {
    const response = await fetch("view", { method: "POST", headers, body });
    if (response.ok) result.innerHTML = await response.text(); // the server has escaped the user's text
    else failure.textContent = `Error: ${(await response.json()).error}`;
  } catch (error) {
    failure.textContent = `The request failed: ${error.message}`;
  }
  Object.assign(submit, { disabled: false, textContent: "Resolve" });
});

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
