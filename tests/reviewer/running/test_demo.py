import json
import signal

from tests.reviewer.running.visitor import Visitor


def test_the_demo_resumes_after_a_crash_and_keeps_to_its_own_folder(operator):
    operator.environment |= {
        "DATABASE_URL": f"postgres:///real?host={operator.home}/nothing",
        "REDIS_URL": f"unix://{operator.home}/nothing",
    }
    operator.launch("demo", "--port", "0")
    operator.expect("Training")
    operator.kill()
    operator.start("demo")
    assert "Certified at 98% precision" in operator.log.read_text()

    get = Visitor(operator.url, "admin", operator.expect(r"admin +password: (\w+)")[1]).page
    review = get("/review/")
    assert "Demo: synthetic calls" in review
    assert "<audio" in review
    assert ">398</a> calls" in get("/dashboard/")
    results = list(map(json.loads, operator.run("export_results", "--format", "jsonl").stdout.splitlines()))
    assert {result["form"] for result in results} == {"default", "benefits", "claims"}
    assert {"auto_approved", "needs_review"} <= {result["status"] for result in results}

    assert "already running" in operator.run("demo").stderr
    for command in (["serve"], ["import_calls", "real.jsonl"]):
        assert "holds the demo" in operator.run(*command).stderr
    operator.process.send_signal(signal.SIGTERM)
    operator.process.wait(30)
    assert operator.processes() == []


def test_the_demo_refuses_a_folder_with_real_calls(operator):
    calls = operator.log.with_name("calls.jsonl")
    calls.write_text('{"id": "real", "turns": []}')
    assert operator.run("import_calls", calls).returncode == 0
    assert "real installation: it holds calls" in operator.run("demo").stderr
    operator.environment["DATABASE_URL"] = f"postgres:///real?host={operator.home}/nothing"
    assert "external database" in operator.run("demo").stderr
    assert not list(operator.home.glob("*demo*"))
