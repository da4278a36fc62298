// On every page: show the word that a search hit points to, and flag what does not fit the screen.

function showHit() {
  const word = new URLSearchParams(location.search).get("word");
  const passage = document.getElementById(location.hash.slice(1));
  if (!word || !passage) return;
  for (let up = passage; up; up = up.parentElement) if (up.matches("details")) up.open = true;
  const whole = word.replace(/[^\p{L}\p{M}\p{N}_·]/gu, "");
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_])${whole}(?![\\p{L}\\p{N}_])`, "u");
  const texts = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT);
  const mark = document.createElement("mark");
  while (!mark.isConnected && texts.nextNode()) {
    const at = texts.currentNode.data.search(pattern);
    if (at < 0) continue;
    const range = new Range();
    range.setStart(texts.currentNode, at);
    range.setEnd(texts.currentNode, at + whole.length);
    range.surroundContents(mark);
  }
  // A passage may be a listing several screens long.
  (mark.isConnected ? mark : passage).scrollIntoView({ block: "center", behavior: "instant" });
}

function flagCuts() {
  const cue = document.querySelector("meta[name=scroll-cue]").content;
  const watcher = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      target.dataset.cue = cue;
      target.classList.toggle("cut", target.scrollWidth > target.clientWidth + 1);
    }
  });
  for (let frame of document.querySelectorAll("article img, article table")) {
    while (frame && !frame.matches("p:has(> img)") && getComputedStyle(frame).overflowX !== "auto") {
      frame = frame.parentElement;
    }
    if (frame) watcher.observe(frame);
  }
}

addEventListener("load", () => {
  flagCuts();
  // After the cues are drawn, as they move the text down.
  requestAnimationFrame(() => requestAnimationFrame(showHit));
});
