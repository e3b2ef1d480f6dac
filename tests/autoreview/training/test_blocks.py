from autoreview.schema.forms import Forms
from autoreview.training.examples import read_examples
from autoreview.training.folds import BLOCKS, cut_blocks
from tests.autoreview.speech import call_of, form_of


def test_a_form_that_came_late_is_in_every_block():
    forms = Forms([form_of("code"), form_of("code").model_copy(update={"name": "late"})])
    calls = [
        call_of(
            f"Bot: Group number? / It is {number}",
            {"value": {"value": str(number), "gold": str(number)}},
            id=str(number),
            metadata={"form": "late" if number >= 120 else ""},
        )
        for number in range(100, 120 + BLOCKS)
    ]
    _, blocks = cut_blocks(read_examples(calls, forms, None, None))
    assert [block.examples[-1].id for block in blocks] == list(map(str, range(120, 120 + BLOCKS)))
