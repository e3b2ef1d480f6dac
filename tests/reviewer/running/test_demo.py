"""The demo takes minutes to build, so `check_wheel.py` runs it, once."""


def test_the_demo_refuses_a_folder_with_real_calls(operator):
    calls = operator.log.with_name("calls.jsonl")
    calls.write_text('{"id": "real", "turns": []}')
    assert operator.run("import_calls", calls).returncode == 0
    assert "real installation: it holds calls" in operator.run("demo").stderr
    operator.environment["DATABASE_URL"] = f"postgres:///real?host={operator.home}/nothing"
    assert "external database" in operator.run("demo").stderr
    assert not list(operator.home.glob("*demo*"))
