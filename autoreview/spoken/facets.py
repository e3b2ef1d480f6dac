"""The words that say whose a value is: "family", "out of network", "met", "terminates".

A facet is written `axis=side`. Two sides of one axis exclude each other. Besides the axes of benefit
talk, a form makes its own: `field`, from the triggers, and `own`, from qualifiers that no axis knows.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from autoreview.caches import text_cache
from autoreview.schema.forms import FieldDefinition, Form

FOLLOWED_BY = "\x1f"  # joins a question to a follow-up that leans on it: "And for the family?"

_GENERAL = {
    "network=out": r"out(?:side)? (?:of )?(?:the )?network|non ?(?:network|par\w*)|oon",
    "network=in": r"in(?:side)? (?:the )?network|participating",
    "who=individual": r"individuals?|per person|single|self only|employee only",
    "who=family": r"famil(?:y|ies)|household",
}
_BENEFITS = {
    "state=remaining": r"remain\w*|left|to go|outstanding",
    "state=met": r"met|accumulat\w+|satisfied|used|applied|spent",
    "state=total": r"total",
    "visit=primary": r"primary|pcp|gp",
    "visit=specialist": r"specialists?|specialty",
    "visit=urgent": r"urgent",
    "visit=emergency": r"emergency",
    "visit=virtual": r"tele\w+|virtual",
    "setting=inpatient": r"inpatient",
    "setting=outpatient": r"outpatient",
    "drug=generic": r"generics?",
    "drug=brand": r"brand",
    "cost=deductible": r"deductibles?",
    "cost=maximum": r"out of pocket|oop",
    "cost=copay": r"co ?pay\w*",
    "cost=coinsurance": r"co ?insurance",
}
_SHARES = {
    "share=plan": r"(?:plan|we|insurance|it) (?:will )?(?:pays?|covers?)|plan'?s? share|paid at"
    r"|cover(?:ed|age) (?:is )?(?:at|level|percent\w*|rate)|covered(?= ,|$)",
    "share=member": r"(?:member|patient|they|you)(?:'?s)? (?:\w+ )?"
    r"(?:pays?|owes?|share|portion|responsib\w+)",
}
_DATES = {
    "day=end": r"term(?:s|ed|inat\w+)?|end(?:s|ed|ing)?|expir\w+|(?:runs|good|up) to"
    r"|through|thru|until|till|renew\w*|laps\w+",
    "day=start": r"effective|start\w*|since|beg[aiu]n\w*|commenc\w+",
    "day=birth": r"born|birth\w*|dob",
}
_IDENTIFIERS = {
    "id=group": r"group",
    "id=member": r"(?:member|subscriber|policy) (?:id|number)",
    "id=reference": r"reference|confirmation|ref",
    "id=authorization": r"auth\w* number",
    "id=claim": r"claim number",
    "id=payer": r"payer id",
    "id=fax": r"fax",
    "id=phone": r"(?:tele)?phone|(?:can|please|should) call(?! back| in)",
    "id=extension": r"extension|ext",
}
# "After the deductible has been met" is a condition, and says nothing of whose the next value is.
_CONDITION = re.compile(
    r"\b(?:after|once|until|before|towards?|subject to) (?:\w+ ){0,3}?deductible(?: (?:is|has been|was) \w+)?"
)


@dataclass(frozen=True, eq=False)
class Jargon:
    """The facets that values of one kind can have, whatever the form."""

    words: dict[str, str]  # each facet's pattern
    subject_axis: str = "cost"  # the one on which a form's triggers are further sides


GENERAL = Jargon(_GENERAL)
AMOUNTS = Jargon(_GENERAL | _BENEFITS)
SHARES = Jargon(_GENERAL | _BENEFITS | _SHARES)
DATES = Jargon(_GENERAL | _DATES, "day")
IDENTIFIERS = Jargon(_GENERAL | _IDENTIFIERS, "id")


@dataclass(frozen=True, eq=False)  # hashed by identity, which keeps the caches quick
class Vocabulary:
    names: tuple[str, ...]  # the facet of each group in `pattern`
    pattern: re.Pattern[str]


@dataclass(frozen=True, eq=False)
class Wanted:
    """The facets of one field, and how to find facets in words."""

    facets: frozenset[str]
    vocabulary: Vocabulary
    siblings: tuple[frozenset[str], ...] = ()  # facets of the fields that share a trigger with it

    def found_in(self, words: str) -> frozenset[str]:
        return _find(words, self.vocabulary)

    def excluded_by(self, found: frozenset[str]) -> bool:
        return differ(self.facets, found)

    def shared_with_sibling(self, found: frozenset[str]) -> bool:
        """Whether nothing in `found` tells this field from one of its siblings."""
        mine = len(self.facets & found)
        return any(
            other != self.facets and not differ(other, found) and _has_claim(other, self.facets, found, mine)
            for other in self.siblings
        )

    def asked_in(self, question: str) -> frozenset[str]:
        """A question's facets, less the axes on which it asks for several sides at once."""
        return _asked(self, question)

    def narrowed_by(self, question: str) -> "Wanted":
        """With the question's own facets, on axes that the definition leaves open."""
        return _narrowed(self, question)


def _has_claim(other: frozenset[str], own: frozenset[str], found: frozenset[str], matched: int) -> bool:
    theirs = len(other & found)
    # An unqualified field takes an unqualified value; a deductible is its total unless said otherwise.
    return theirs > matched or (theirs == matched and bool(own - other - found - {"state=total"}))


def overlay(base: frozenset[str], top: frozenset[str]) -> frozenset[str]:
    """The facets of `top`, and those of `base` on other axes."""
    if not base or not top:
        return base or top
    return top | {facet for facet in base if facet.partition("=")[0] not in axes(top)}


def differ(a: frozenset[str], b: frozenset[str]) -> bool:
    """Whether both speak of some axis and share no side of it."""
    return bool(a and b and (axes(a) & axes(b)) - axes(a & b))


@lru_cache(maxsize=4096)
def axes(facets: frozenset[str]) -> frozenset[str]:
    return frozenset(facet.partition("=")[0] for facet in facets)


def plain_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+(?:'[^\W_]+)?", text.lower().replace("’", "'")))


def wanted_by(form: Form, jargons: Mapping[str, Jargon]) -> dict[str, Wanted]:
    """Each field's facets, in the vocabulary of its kind and its siblings. `jargons` is by kind."""
    sharers: dict[tuple[str, str], set[str]] = {}
    for name, definition in form.fields.items():
        for trigger in definition.triggers:
            sharers.setdefault((definition.kind, plain_words(trigger)), set()).add(name)
    order = {name: place for place, name in enumerate(form.fields)}

    @cache
    def subjects(kind: str) -> dict[str, str]:
        return _subjects(kind, jargons[kind], form)

    @cache  # most fields of a kind have the same, which grows with the form
    def compiled(kind: str, qualifiers: tuple[tuple[str, str], ...]) -> Vocabulary:
        vocabulary = jargons[kind].words | dict(qualifiers) | subjects(kind)
        # A group that follows its words lets the matcher pass over them by their first letter.
        choices = "|".join(f"(?:{words})()" for words in vocabulary.values())
        return Vocabulary(tuple(vocabulary), re.compile(rf"\b(?:{choices})\b"))

    @cache
    def of_family(kind: str, family: frozenset[str]) -> tuple[Vocabulary, dict[str, frozenset[str]]]:
        members = {name: form.fields[name] for name in sorted(family, key=order.__getitem__)}
        vocabulary = compiled(kind, tuple(_qualifiers(jargons[kind], members).items()))
        return vocabulary, {name: _own_facets(name, member, vocabulary) for name, member in members.items()}

    result = {}
    for name, definition in form.fields.items():
        related = (sharers[definition.kind, plain_words(trigger)] for trigger in definition.triggers)
        vocabulary, facets = of_family(definition.kind, frozenset({name}).union(*related))
        siblings = tuple(theirs for other, theirs in facets.items() if other != name)
        result[name] = Wanted(facets[name], vocabulary, siblings)
    return result


def _unknown(jargon: Jargon, phrases: set[str]) -> list[str]:
    any_known = re.compile(rf"\b(?:{'|'.join(jargon.words.values())})\b")
    return sorted(
        (p for p in map(plain_words, phrases) if not any_known.search(p)), key=lambda p: (-len(p), p)
    )


def _qualifiers(jargon: Jargon, family: dict[str, FieldDefinition]) -> dict[str, str]:
    """Qualifiers that some field holds together cannot be sides of one axis."""
    beside: dict[str, set[str]] = {}
    for sibling in family.values():
        held = set(map(plain_words, sibling.qualifiers))
        for phrase in held:
            beside.setdefault(phrase, set()).update(held)
    own_axes: list[set[str]] = []
    vocabulary = {}
    for phrase in _unknown(jargon, set(beside)):
        free = (index for index, axis in enumerate(own_axes) if axis.isdisjoint(beside[phrase]))
        if (index := next(free, len(own_axes))) == len(own_axes):
            own_axes.append(set())
        own_axes[index].add(phrase)
        vocabulary[f"own{index}={phrase}"] = re.escape(phrase) + "s?"
    return vocabulary


def _subjects(kind: str, jargon: Jargon, form: Form) -> dict[str, str]:
    triggers = {trigger for other in form.fields.values() if other.kind == kind for trigger in other.triggers}
    return {f"{jargon.subject_axis}={phrase}": re.escape(phrase) for phrase in _unknown(jargon, triggers)}


def _own_facets(name: str, definition: FieldDefinition, vocabulary: Vocabulary) -> frozenset[str]:
    """Qualifiers speak first, then triggers, then the label and the name."""
    facets: frozenset[str] = frozenset()
    for source in (definition.qualifiers, definition.triggers, (definition.label, name)):
        found = _find(" , ".join(map(plain_words, source)), vocabulary)
        facets |= {facet for facet in found if facet.partition("=")[0] not in axes(facets)}
    if "state=total" in vocabulary.names and "state" not in axes(facets):
        facets |= {"state=total"}
    return facets


@text_cache(20_000)
def _find(words: str, vocabulary: Vocabulary) -> frozenset[str]:
    matches = vocabulary.pattern.finditer(_CONDITION.sub("", words))
    return frozenset(vocabulary.names[(match.lastindex or 1) - 1] for match in matches)


@text_cache(4096)
def _asked(wanted: Wanted, question: str) -> frozenset[str]:
    asked: frozenset[str] = frozenset()
    for words in map(plain_words, question.split(FOLLOWED_BY)):
        found = wanted.found_in(words)
        sides = Counter(facet.partition("=")[0] for facet in found)
        if " and " in words[4:]:  # "…the deductible, and how much has been met?" asks for both
            sides["state"] += 1
        asked = overlay(asked, frozenset(facet for facet in found if sides[facet.partition("=")[0]] == 1))
    return asked


@text_cache(4096)
def _narrowed(wanted: Wanted, question: str) -> Wanted:
    return replace(wanted, facets=overlay(wanted.asked_in(question), wanted.facets))
