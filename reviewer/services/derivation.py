"""Values built from a name, such as a reference that is "my name and today's date"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from autoreview.schema.forms import Form
from reviewer import engine
from reviewer.models import DecisionText, Item


@dataclass(frozen=True)
class Name:
    """A name of a call. `derives_from`, below, is that of the other value's verdict."""

    item: Item
    spellings: Sequence[str]  # every value that it has had, withdrawn ones too, latest first

    def builds(self, values: Iterable[str | None], derives_from: Sequence[str]) -> bool:
        """Imported values have no verdict, so a value's own shape counts too."""
        return self.item.field in derives_from or any(
            engine.begins_with(value, spelling) for value in values for spelling in self.spellings
        )

    def rebuilt(self, value: str) -> str | None:
        """`value` with the settled name in it. None if there is no such name, or no place for one."""
        return self.item.value and engine.with_name(value, self.item.value, self.spellings)

    def is_contradicted_by(self, value: str | None, derives_from: Sequence[str]) -> bool:
        """Whether `value` is built from this name, and holds another spelling than the settled one."""
        rebuilt = value and self.builds([value], derives_from) and self.rebuilt(value)
        return bool(value and rebuilt and _letters(rebuilt) != _letters(value))


def names_of(items: Sequence[Item]) -> list[Name]:
    """`items` are all of the kind `name`."""
    past: dict[int, list[str | None]] = {item.pk: [] for item in items}
    decided = [item for item in items if item.version]
    texts = DecisionText.objects.filter(
        call__in={item.call_id for item in decided}, decision__item__in=decided
    )
    for pk, *values in texts.order_by("-pk").values_list("decision__item", "value", "previous_value"):
        past[pk] += values
    return [
        Name(
            item,
            [*dict.fromkeys(filter(None, [item.value, *past[item.pk], item.imported_gold, item.live_value]))],
        )
        for item in items
    ]


def is_name(item: Item, form: Form) -> bool:
    definition = form.definition(item.field)
    return definition is not None and definition.kind == "name"


def derives_from(item: Item) -> Sequence[str]:
    return item.evidence.verdict.derives_from if hasattr(item, "evidence") else ()


def name_contradicted(item: Item, value: str | None, siblings: Iterable[Item], form: Form) -> Name | None:
    """The settled name, if any, that `value` could not stand beside as the value of `item`."""
    names = names_of([each for each in siblings if each != item and each.value and is_name(each, form)])
    said = derives_from(item) if names else ()
    return next((name for name in names if name.is_contradicted_by(value, said)), None)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
