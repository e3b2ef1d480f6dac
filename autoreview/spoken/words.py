"""The English words and stock phrases that the readers and the dialogue know."""

from collections.abc import Iterable


def _table(entries: str) -> dict[str, str]:
    """`"A: ay eh; B: bee"` as a map from each word to what stands before its colon."""
    rows = (row.split(":") for row in entries.split(";"))
    return {word: meaning.strip() for meaning, words in rows for word in words.split()}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(words: Iterable[str]) -> str:
    """A pattern, like the phrases below, to be put inside a group."""
    return "|".join(sorted(words))


def _counted(words: str, first: int, step: int = 1) -> dict[str, int]:
    return {word: first + step * n for n, word in enumerate(words.split())}


UNITS = _counted("zero one two three four five six seven eight nine", 0) | {
    "nought": 0,
    "naught": 0,
    "niner": 9,
}
TEENS = _counted("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
TENS = _counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10) | {"fourty": 40}
SCALES = {"hundred": 100, "thousand": 1_000, "grand": 1_000, "million": 1_000_000}
ORDINALS = _counted(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    1,
) | {"thirtieth": 30}
NUMBER_WORDS = frozenset(UNITS | TEENS | TENS)
REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
MONTHS = {word: n for n, name in enumerate(MONTH_NAMES, 1) for word in (name, name[:3])} | {"sept": 9}

# The ICAO spelling alphabet: these stand for a letter even with no "as in" before them.
NATO = word_set(
    "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett juliette kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu"
)
# The older telephone and police alphabets, and the words that people make up.
CUE_WORDS = NATO | word_set(
    "able adam apple baker bob boy cat charles david dog easy edward egg elephant frank fox freddie george "
    "girl harry henry house ice ida igloo indigo jack john king kite larry lincoln lion love mary michael "
    "mother nancy nora ocean orange paul peter queen robert roger river sam sugar thomas tom tommy "
    "umbrella uncle union victory violet water william xylophone yellow young zebra"
)
LETTER_NAMES = _table(
    "A: ay; B: bee; C: cee; D: dee; E: ee; F: ef eff; G: gee; H: aitch haitch; J: jay; K: kay; L: el ell; "
    "M: em; N: en; P: pee; Q: cue queue; R: ar; S: ess; T: tee; V: vee; X: ex; Y: wye; Z: zed zee zedd"
)
# Ordinary words that sound like a character, with the chance that one among characters means it.
HOMOPHONES: dict[str, dict[str, float]] = {
    "oh": {"0": 0.85, "O": 0.12},
    "owe": {"O": 0.5, "0": 0.4},
    "won": {"1": 0.95},
    "to": {"2": 0.85},
    "too": {"2": 0.9},
    "tree": {"3": 0.9},
    "free": {"3": 0.9},
    "for": {"4": 0.85},
    "fore": {"4": 0.95},
    "sex": {"6": 0.9},
    "ate": {"8": 0.95},
    "hey": {"A": 0.6, "H": 0.1, "K": 0.1},
    "eh": {"A": 0.6, "H": 0.1},
    "be": {"B": 0.85},
    "see": {"C": 0.85},
    "sea": {"C": 0.9},
    "the": {"D": 0.15, "B": 0.1, "V": 0.1, "E": 0.05},
    "he": {"E": 0.4, "P": 0.15, "T": 0.15},
    "if": {"F": 0.55},
    "age": {"H": 0.8},
    "eye": {"I": 0.9},
    "okay": {"K": 0.3},
    "am": {"M": 0.55},
    "and": {"N": 0.42},
    "an": {"N": 0.55},
    "in": {"N": 0.4},
    "pea": {"P": 0.9},
    "are": {"R": 0.85},
    "our": {"R": 0.8},
    "or": {"R": 0.35, "4": 0.15, "0": 0.1, "O": 0.1},
    "as": {"S": 0.3},
    "tea": {"T": 0.9},
    "you": {"U": 0.85},
    "we": {"V": 0.4},
    "why": {"Y": 0.9},
    "said": {"Z": 0.55},
}
# Characters that a telephone line makes hard to tell apart.
SOUND_ALIKES = ("BCDEGPTVZ3", "AJK8H", "FSX6", "MN", "IY59", "O0", "QU2", "R4", "LO")

HESITATIONS = word_set("um umm uh uhh er erm uhm hmm mm mmm ah dash hyphen")
PLAIN_YES = word_set("yes yeah yep")
# Words that frame a value and are no part of it.
FRAME = HESITATIONS.union(PLAIN_YES) | word_set(
    "is it it's its that that's thats this was would will the my your their his her our so sure okay ok "
    "well alright right please thanks thank of course have has here there there's what when with number "
    "numbers code id anything else again just let me let's check like be i'm i'll i've they we she he name "
    "name's first last spelled spelt spell spelling initial and but not no can could do does don't did on "
    "at from about all go goes got get hello hi good morning afternoon speaking called call you you're "
    "sorry wait actually mean hold moment see show showing shows as in or an to for if use need then now "
    "full today help how may know think been one's listed looks look ready ma'am sir absolutely certainly"
)

# Yes and no.
YES = PLAIN_YES | word_set("yup yea absolutely definitely affirmative indeed")
NO = word_set("no nope nah negative")
AGREEMENTS = word_set("correct right exactly")
RESERVATIONS = word_set("almost nearly close except but wrong incorrect")
NEGATIONS = word_set("no not never none without cannot neither nor")

# Talk that gives no value.
THREE_LETTER_TALK = word_set(
    "all any ask but bye day did end ext fax get got had has her hey him his hmm how huh its let man may nah "
    "new not now off old one our out own per put ref say set she sir the try use via was way who yep yet yup"
)
EMAIL_LEAD_IN = (FRAME - {"help", "hello"}) | word_set(
    "email mail address write send reach contact try us them"
)
OWNING_UP = word_set("wrong incorrect mistake mistaken misread misspoke correction scratch disregard")
APOLOGY = "sorry|correction|i mean|make that|or rather|no,? wait"
SECOND_THOUGHTS = OWNING_UP | word_set(
    "sorry apologies apologize actually earlier wait strike ignore instead oops meant"
)

# Around numbers and dates.
AFTER_PRONOUN_ONE = word_set("moment second sec minute more thing")
BEFORE_PRONOUN_ONE = word_set("that this the which have need other wrong old new right")
AMOUNT_UNITS = (
    dict.fromkeys(word_set("dollar dollars buck bucks pound pounds quid"), "money")
    | dict.fromkeys(word_set("cent cents pence"), "cents")
    | dict.fromkeys(word_set("% percent"), "percent")
    | dict.fromkeys(
        word_set("day days week weeks month months years visits sessions units times hours minutes seconds"),
        "number",
    )
)
DATE_GLUE = HESITATIONS | word_set("of the in slash year day , stroke dot")
COUNT_WORDS = dict.fromkeys(word_set("one me myself single once"), 1) | {"twice": 2, "both": 2, "couple": 2}
WEEKDAYS = _counted("monday tuesday wednesday thursday friday saturday sunday", 0)
DAYS_AWAY = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
STEPS_AWAY = {"last": -1, "this": 0, "current": 0, "next": 1, "following": 1}
# How words begin in the label of a date that lies ahead, and of one that has passed.
LABELS_AHEAD = (
    *("term", "end", "expir", "due", "deadline", "until", "through", "renew", "next", "expect", "appoint"),
    *("reserv", "book", "depart", "arriv", "return", "leav", "pick", "drop", "check", "deliver", "travel"),
)
LABELS_BEHIND = (
    *("effective", "began", "receiv", "process", "paid", "denied", "submit", "issu", "sent", "filed"),
    *("last", "previous", "was", "loss", "injur", "incident", "accident"),
)

# Around spelled characters.
SHORT_WORDS = word_set("al bo by cy di dr ed jo le li lu mo mr mrs ms ng of ty up us vi vu wu xi xu yi yu")
AFTER_PRONOUN_I = word_set(
    "have had show see can can't could do don't did didn't will would was got think believe mean meant "
    "said gave told need just only apologize misspoke misread read found know guess already also might "
    "repeat help assist go use apologise hope pulled checked want work"
)
COUNTED_CHARACTERS = word_set("digit digits character characters")
CODE_BREAKS = word_set(
    "sorry wait weight actually no not mean meant correction rather oops scratch instead extension ext fax "
    "group member reference confirmation id number again repeat wrong"
)
LETTER_WORDS = NATO - word_set("charlie juliet juliett juliette mike oscar romeo sierra victor")  # no people
DASHES = word_set("dash hyphen")
CODE_LINKS = word_set("then followed by and letter number the digit capital slash space dot point")
CODE_OPENERS = word_set("is it's its that's be was number code use as")

# Around names.
NAME_DIVIDERS = word_set("surname lastname space")
NAME_TALK = FRAME | word_set(
    "mr mrs ms miss dr doctor middle letter letters capital family given goes by with talking put down "
    "hope helps"
)
ALSO_NAMES = word_set("will may")
NAME_OPENERS = PLAIN_YES | word_set(
    "it's its is that's thats this that i'm sure okay ok hi hello so well oh and the speaking "
    "here spelled spelt spell name name's last first my again just no mr mrs ms miss dr doctor thanks please"
)
NAME_STOPS = word_set("from with how at")

# Phrases, as patterns over lower-case words.
HEDGE = r"i think|i guess|maybe|probably|at least|roughly|approximately"
CONDITION = r"only if|only when|depends"
PARTLY = r"in front|at the (?:end|start|beginning)(?! of)"
RETRACTION = (
    r"no (?:, )?(?:wait|weight)|wait (?:, )?no|(?:scratch|strike|disregard|ignore) that|my (?:mistake|bad)"
    r"|misspoke"
    r"|(?:that|this)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|it)|the (?:old|wrong))"
    r"|wrong (?:one|\w+)"
    r"|start (?:again|over)|take that back|misread|(?:read|said|got|had) (?:\w+ ){1,2}wrong"
)
REPAIR = (
    rf"{RETRACTION}|sorry|wait|actually|i meant?|correction|make that|rather|oops|apolog\w+|excuse me|pardon"
)
