"""Runs the commands of docs/integration.md and docs/formats.md against the real server and workers."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.reviewer.outside import WAV

ROOT = Path(__file__).parents[3]
CONNECT = """
from reviewer.models import RecordingHost, Webhook
Webhook.objects.create(name="crm", url="{0.url}/hook", allow_private=True)
RecordingHost.objects.create(host="{0.host}", allow_private=True)
"""
CHUNKED_CALL = """
echo '{{"id": "linked", "turns": [], "audio": "{0.url}/a.wav"}}' | gzip |
  curl -fsS -X POST -T - "$URL/api/calls" -H "Authorization: Bearer $TOKEN"
"""


def test_the_commands_work_and_the_workers_call_out(operator, serve, tmp_path):
    outside = serve()
    operator.start("serve", "--web-processes", "1")
    assert operator.run("shell", "-c", CONNECT.format(outside)).returncode == 0
    shutil.copy(min((ROOT / "autoreview/sample/benefits/audio").iterdir()), tmp_path / "call-1.mp3")
    pages = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("integration", "formats"))
    blocks = re.findall(r"```sh\n(.*?)```", pages, re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", "".join(blocks) + CHUNKED_CALL.format(outside)],
        env=operator.environment | {"URL": operator.url, "PATH": path, "no_proxy": "*"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (shell.returncode, shell.stderr) == (0, "")

    [result] = json.loads((tmp_path / "page.json").read_bytes())["results"]
    assert (result["call"], result["status"], result["value"]) == ("call-1", "corrected", "AD0156")
    assert '{"results":[],"next":' in shell.stdout
    assert "call-1,group_number,corrected,AD0156,8D0156" in (tmp_path / "corrected.csv").read_text("utf-8")
    assert '"speaker":"bot"' in shell.stdout
    assert "call-2,group_number," in operator.run("export_results", "--payer", "Harborline").stdout

    [hook] = operator.wait_until(lambda: [one for one in outside.requests if one.path == "/hook"])
    assert json.loads(hook.body)["data"]["results"] == [result]
    operator.wait_until(lambda: [file for file in operator.home.rglob("*.wav") if file.read_bytes() == WAV])
