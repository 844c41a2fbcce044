"""Episodes that are open in the web app, stored or live. Nothing here knows about HTTP."""
