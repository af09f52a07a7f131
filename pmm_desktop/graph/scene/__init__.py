"""What the page draws. `web/scene.js` reads the same shapes."""
