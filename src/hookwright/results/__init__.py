"""The stages that a tool's result passes through before the model reads it."""
