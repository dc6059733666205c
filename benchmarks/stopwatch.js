// Times, inside the page, from an event until the frame that shows its result has been painted.

window.stopwatch = (eventName, selector, wanted) => {
  const find = (root) =>
    root.querySelector(selector) ??
    [...root.querySelectorAll("[data-testid^=stBidiComponent]")]
      .map((host) => host.shadowRoot?.querySelector(selector))
      .find(Boolean);
  window.elapsed = new Promise((resolve) => {
    const started = ({ timeStamp }) => {
      const frame = () => {
        if (!find(document)?.textContent.startsWith(wanted)) return requestAnimationFrame(frame);
        // A message posted during a frame arrives once that frame is painted.
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now() - timeStamp);
        channel.port2.postMessage(null);
      };
      requestAnimationFrame(frame);
    };
    addEventListener(eventName, started, { once: true, capture: true });
  });
};
