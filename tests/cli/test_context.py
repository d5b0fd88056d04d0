from hookwright.rules.standards import SCOPES


def test_context_prints_the_session_text_and_all_lifts_the_limit(sandbox):
    sandbox.configure(f"[standards]\nscopes = {list(SCOPES)}\n")
    fitted, whole = sandbox.invoke("context").stdout, sandbox.invoke("context", "--all").stdout
    assert fitted == sandbox.send("SessionStart", source="startup").context + "\n"
    assert "Left out" in fitted
    assert "Left out" not in whole
    assert set(fitted.splitlines()[:-1]) < set(whole.splitlines())
