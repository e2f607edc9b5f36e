function searchPage() { return html("p"); }
