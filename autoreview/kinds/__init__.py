"""The kinds of value. Each name of `KindName` has a module here, whose `KIND` is all that sets it apart."""

from functools import cache
from importlib import import_module

from autoreview.kinds.base import Kind
from autoreview.schema.forms import FieldDefinition, KindName


def kind_of(definition: FieldDefinition) -> Kind:
    return _named(definition.kind)


@cache
def _named(name: KindName) -> Kind:
    kind: Kind = import_module(f"{__name__}.{name}").KIND
    return kind
