if (!window.memdashFrame) {
  window.memdashFrame = true;

  // The second click of a double click would act on whatever the first has just drawn.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest(".stButton, .stFormSubmitButton")) {
      event.stopPropagation();
    }
  }, true);

  // A text area tells the server nothing until it is left, so a reload would lose the draft.
  let pause;
  document.addEventListener("input", ({ target }) => {
    if (target.matches(".stTextArea textarea") && !target.closest(".stForm")) {
      const apply = { key: "Enter", ctrlKey: true, bubbles: true };
      clearTimeout(pause);
      pause = setTimeout(() => target.dispatchEvent(new KeyboardEvent("keydown", apply)), 1000);
    }
  });
}
