"""`coref-ext serve`: the HTTP service. It needs the `server` extra."""
