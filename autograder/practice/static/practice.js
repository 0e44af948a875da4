const forms = [...document.querySelectorAll("form[data-part]")];

function answerOf(form) {
  const values = new FormData(form).getAll("answer");
  return "several" in form.dataset ? values : (values[0] ?? "");
}

for (const form of forms) {
  const output = form.querySelector("[role=status]");
  let latest = 0;
  let pause;

  async function send(action) {
    clearTimeout(pause);
    const turn = ++latest;
    const answers = Object.fromEntries(forms.map((each) => [each.dataset.part, answerOf(each)]));
    let response;
    try {
      response = await fetch(location.pathname.replace("/problem/", `/${action}/`), {
        method: "POST",
        body: JSON.stringify({ part: form.dataset.part, answers }),
      });
    } catch {
      output.textContent = "Practice has stopped. Start it again in your terminal.";
      return;
    }
    const html = await response.text();
    // A slow preview must not replace a later one, or a mark.
    if (turn !== latest) return;
    if (response.ok) output.innerHTML = html;
    else output.textContent = `That could not be marked (${response.statusText}).`;
    form.className = `part ${output.querySelector("[data-outcome]")?.dataset.outcome ?? ""}`;
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send("mark");
  });
  form.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(() => send("preview"), 150);
  });
}
