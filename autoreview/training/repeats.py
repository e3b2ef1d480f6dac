"""Calls with the same talk are one trial, whatever their ids."""

from collections import defaultdict
from collections.abc import Sequence

from autoreview.schema.outlines import AnyOutlined


def without_repeats(examples: Sequence[AnyOutlined]) -> list[AnyOutlined]:
    """The first reviewed copy stands, so sending a call again can neither mend it nor make it fair or recent.

    A copy that has only other fields, such as another form's, stays as well.
    """
    seen: dict[str, set[str]] = defaultdict(set)
    kept = set()
    for example in sorted(examples, key=lambda example: not example.labels):
        ids = example.field_ids
        if seen[example.talk].isdisjoint(ids):
            seen[example.talk] |= ids
            kept.add(example)
    return [example for example in examples if example in kept]
