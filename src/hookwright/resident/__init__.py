"""The warm server and its relays."""
