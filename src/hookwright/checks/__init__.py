"""Policy: a module per check, each with a function `check(situation) -> Verdict`. `registry` lists them."""
