(() => {
  // The tab's id outlasts a reload. It is stored only while the tab is out of sight, since
  // "Duplicate tab" copies the storage, and the copy needs an id of its own.
  const stored = (act) => {
    try {
      return act(sessionStorage);
    } catch {} // blocked together with cookies, and then nothing is kept anyway
  };
  const random = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0");
  const tab = stored((storage) => storage.memdashTab) ?? random;
  const store = () => stored((storage) => (storage.memdashTab = tab));
  const follow = () => (document.hidden ? store() : stored((storage) => delete storage.memdashTab));
  addEventListener("pagehide", store);
  document.addEventListener("visibilitychange", follow);
  follow();

  let wasOpen = false;
  const cameBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  window.WebSocket = class extends WebSocket {
    constructor(address, protocols) {
      const url = new URL(address);
      url.searchParams.set("tab", tab + (cameBack || wasOpen ? "-back" : ""));
      super(url, protocols);
      // A restarted server knows none of the widgets on screen, and would drop the first edit.
      this.addEventListener("open", () => {
        if (wasOpen) setTimeout(() => dispatchEvent(new PopStateEvent("popstate")));
        wasOpen = true;
      });
    }
  };

  // One entry in the history for each page visited, so that Back never undoes a single edit.
  // Streamlit changes the path and the query apart, in either order, and empties the query as it
  // leaves. So a query names the page that it is for, and goes into no other page's entry.
  const [push, replace] = [history.pushState, history.replaceState].map((f) => f.bind(history));
  history.pushState = history.replaceState = (state, title, address = location) => {
    const url = new URL(address, location);
    const isMeant = url.searchParams.get("page") === (url.pathname.split("/").pop() || "overview");
    url.searchParams.delete("page");
    if (url.pathname !== location.pathname) push(state, title, isMeant ? url : url.pathname);
    else if (isMeant) replace(state, title, url);
  };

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
})();
