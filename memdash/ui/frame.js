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
  let askedAt = -Infinity; // the last request that the server has not answered with a link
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
    send(message) {
      askedAt = performance.now();
      super.send(message);
    }
  };

  // One entry in the history for each page visited, so that Back never undoes a single edit.
  // Streamlit changes the path and the query apart, in either order, and empties the query as it
  // leaves. So a query names the page that it is for, and goes into no other page's entry.
  const [push, replace] = [history.pushState, history.replaceState].map((f) => f.bind(history));
  history.pushState = history.replaceState = (state, title, address = location) => {
    const url = new URL(address, location);
    const isMeant = url.searchParams.get("page") === (url.pathname.split("/").pop() || "overview");
    if (isMeant) askedAt = -Infinity;
    url.searchParams.delete("page");
    if (url.pathname !== location.pathname) push(state, title, isMeant ? url : url.pathname);
    else if (isMeant) replace(state, title, url);
  };

  // A click on a link to another page also commits the field that was being typed in. It waits
  // for that edit to reach this page's link, since leaving would cancel the run that takes it.
  const pause = () => new Promise((resume) => setTimeout(resume, 30));
  document.addEventListener("click", async (event) => {
    const link = event.target.closest('a[data-testid^="stTopNav"], .stPageLink a');
    if (!link || !event.isTrusted || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    event.stopPropagation();
    do await pause();
    while (performance.now() - askedAt < 10_000);
    link.click();
  }, true);

  // The second click of a double click would act on whatever the first has just drawn.
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest(".stButton, .stFormSubmitButton")) {
      event.stopPropagation();
    }
  }, true);

  // A text area tells the server nothing until it is left, so a reload would lose the draft.
  let typing;
  document.addEventListener("input", ({ target }) => {
    if (target.matches(".stTextArea textarea") && !target.closest(".stForm")) {
      const apply = { key: "Enter", ctrlKey: true, bubbles: true };
      clearTimeout(typing);
      typing = setTimeout(() => target.dispatchEvent(new KeyboardEvent("keydown", apply)), 1000);
    }
  });
})();
