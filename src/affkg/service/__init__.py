"""`affkg serve`: the HTTP API and the web page. It only parses, calls `affkg.api` and replies."""
