from hookwright.rules.standards import SCOPES


def test_it_prints_what_a_session_gets_and_with_all_leaves_nothing_out(sandbox):
    sandbox.configure(f"[standards]\nscopes = {list(SCOPES)}\n")
    fitted, whole = sandbox.cli("context").stdout, sandbox.cli("context", "--all").stdout
    assert fitted == sandbox.send("SessionStart", source="startup").context + "\n"
    assert "Left out" in fitted
    assert "Left out" not in whole
    assert set(fitted.splitlines()[:-1]) < set(whole.splitlines())
