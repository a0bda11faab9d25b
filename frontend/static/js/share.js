// A share link opens the view that was on screen when it was made.

document.getElementById("new-link").addEventListener("submit", ({ target }) => {
  target.elements.view.value = location.search.slice(1);
});
