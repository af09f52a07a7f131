"""One module for each way to make room. `repair/room.py` puts them together."""
