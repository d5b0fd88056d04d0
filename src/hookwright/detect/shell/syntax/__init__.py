"""Bash text in, statements out.

tree-sitter's grammar is sound on how statements nest, but loses commands in here-documents, `${...}`, backticks and
escapes, often without an error. So `lexer` reads the words as bash does, and `grammar` gives it only their outline.
"""
