"""Scenes: the data that the graph page draws. `web/scene.js` reads the same shapes."""
