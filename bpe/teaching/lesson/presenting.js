// Presenting the lesson, in the app and on the site: → goes from an exhibit to its question, and
// then to the next chapter. Both hosts mark a chapter's pieces with classes that end in
// "lesson-words" and so on, and lesson.css draws whichever slide is named on the root element.

const page = document.documentElement;
const piece = (name) => `[class*="lesson-${name}"]`;
const TURNS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const LOOK_MS = 100; // between looks at a chapter that is loading
let held = null; // while one loads, the keys that have been pressed since

function showSlide(slide) {
  page.dataset.slide = slide;
  // The focus leaves whatever was clicked, which might take the arrow keys for itself.
  const chapter = document.querySelector(piece("chapter"));
  chapter.tabIndex = -1;
  chapter.focus({ preventScroll: true });
}

function startPresenting() {
  showSlide("exhibit");
  // If the browser refuses full screen, the chapter still fills the window.
  page.requestFullscreen?.().catch(() => {});
}

function stopPresenting() {
  if (!page.dataset.slide) return;
  delete page.dataset.slide;
  if (document.fullscreenElement) document.exitFullscreen();
  document.querySelector(`button${piece("present")}`)?.focus();
}

/** Go to the next slide (1) or the one before (-1), which may be in another chapter. */
function turnSlide(by) {
  const [from, to] = by > 0 ? ["exhibit", "question"] : ["question", "exhibit"];
  if (page.dataset.slide === from) return showSlide(to);
  const way = piece(by > 0 ? "next" : "back");
  const button = document.querySelector(`${way} button, a${way}`);
  if (!button || held) return;
  showSlide(from);
  const onward = () => document.querySelector(piece("next"))?.textContent;
  const left = onward();
  // Next is a chapter's last piece. Once it has changed, the player has a moment to start listening.
  const look = () => {
    const isLoading = document.querySelector(piece("chapter")) && (onward() ?? left) === left;
    setTimeout(isLoading && page.dataset.slide ? look : releaseKeys, LOOK_MS);
  };
  held = [];
  button.click();
  look();
}

/** Keep a key for the chapter that is loading, or else the one that is being left would take it. */
function holdKey(event) {
  if (!held || !TURNS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  if (!event.repeat) held.push(event.key);
  event.preventDefault();
  event.stopPropagation();
}

function releaseKeys() {
  const [keys, options] = [held, { bubbles: true, cancelable: true }];
  held = null;
  for (const key of page.dataset.slide ? keys : []) {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, ...options }));
  }
}

function onLessonKey(event) {
  if (!page.dataset.slide || event.defaultPrevented) return; // the player has taken the key
  if (event.key === "Escape" || !document.querySelector(piece("chapter"))) return stopPresenting();
  const inControl = event.composedPath()[0].matches("input, textarea, select, [role=radio]");
  if (event.altKey || event.ctrlKey || event.metaKey || !TURNS[event.key]) return;
  if (inControl && event.key.startsWith("Arrow")) return;
  event.preventDefault();
  turnSlide(TURNS[event.key]);
}

function onLessonClick({ target, detail }) {
  const { slides } = target.closest("[data-slides]")?.dataset ?? {};
  if (slides === "start") startPresenting();
  else if (slides === "stop") stopPresenting();
  else if (slides) turnSlide(Number(slides));
  else if (page.dataset.slide && detail && target.closest("label, [role=radio]")) {
    // After a click on an answer, → should go on, and not choose the next answer.
    if (!target.closest("label")?.querySelector("textarea, select")) {
      setTimeout(() => showSlide(page.dataset.slide));
    }
  }
}

if (!page.dataset.presentable) {
  page.dataset.presentable = "yes"; // the app runs this script again on each visit to Learn
  addEventListener("keydown", holdKey, true); // before the player hears it
  document.addEventListener("keydown", onLessonKey);
  document.addEventListener("click", onLessonClick, true);
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || stopPresenting());
}
