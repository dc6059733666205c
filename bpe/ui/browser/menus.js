// Streamlit puts an open menu at the end of the page, dozens of Tabs away from its button.

export function tabIntoMenu(event) {
  const open = event.target.matches?.("[data-testid=stPopoverButton][aria-expanded=true]");
  const menu = open && document.querySelector("[data-testid=stPopoverBody]");
  if (event.key !== "Tab" || event.shiftKey || !menu) return;
  menu.tabIndex = -1;
  menu.focus(); // the Tab goes on from here
}
