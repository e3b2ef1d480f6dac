"""The engine as other programs use it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
IMPORTS = sorted(
    {
        line
        for page in DOCS.glob("*.md")
        for line in re.findall(r"(?m)^from autoreview\S* import .*", page.read_text(encoding="utf-8"))
    }
    | {"from autoreview.entities.training import train_tagger"}
)
WITHOUT_EXTRAS = """
import sys
from autoreview.model import Model
from autoreview.schema import plugins
from autoreview.training import train
from tests.autoreview.speech import answer, form_of

plugins._providers.clear()
call = answer("code", "The one to quote is K T four four one seven.", None)
call.fields["value"].gold = "KT4417"
model = Model.loads(train([call], form_of("code")).dumps())
(verdict,) = model.shade([call], model.check([call]))
print(verdict.suggestions[0].value, [name for name in sys.modules if name.startswith("autoreview.extras")])
"""


@pytest.mark.parametrize("line", IMPORTS)
def test_the_imports_in_the_manual_work(line):
    namespace = {}
    exec(line, namespace)
    assert callable(namespace[line.split()[-1]])


def test_the_core_trains_and_checks_without_any_optional_part():
    result = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True, text=True, cwd=DOCS.parent
    )
    assert result.stdout.strip() == "KT4417 []", result.stderr
