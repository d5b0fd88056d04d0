"""How each language's syntax reads as forms: a module for each, with a table from node kind to reader."""
