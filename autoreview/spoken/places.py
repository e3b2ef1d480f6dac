"""The words of postal addresses, each with the abbreviations that mean the same."""


def _table(text: str) -> dict[str, str]:
    """From `Avenue ave av; …` to each lower-case spelling and the first, which is how it is written."""
    entries = [entry.split() for entry in text.split(";")]
    return {spelling.lower(): entry[0] for entry in entries for spelling in entry}


STREETS = _table(
    "Street st str; Avenue ave av; Road rd; Boulevard blvd; Drive dr; Lane ln; Court ct; Circle cir; "
    "Place pl; Plaza plz; Parkway pkwy pky; Highway hwy; Freeway fwy; Expressway expy; Turnpike tpke; "
    "Terrace ter; Trail trl; Square sq; Way wy; Pike; Loop; Alley aly; Crossing xing; Center ctr centre"
)
UNITS = _table("Suite ste; Apartment apt; Unit; Floor fl flr; Building bldg; Room rm; Department dept")
COMPASS = _table("North n; South s; East e; West w; Northeast ne; Northwest nw; Southeast se; Southwest sw")
TOWN_WORDS = _table("St saint; Fort ft; Mount mt; Heights hts; Springs spgs; Junction jct")
_STATES = (
    "AL alabama; AK alaska; AZ arizona; AR arkansas; CA california; CO colorado; CT connecticut; DE "
    "delaware; DC district of columbia; DC d c; FL florida; GA georgia; HI hawaii; ID idaho; IL illinois; "
    "IN indiana; IA iowa; KS kansas; KY kentucky; LA louisiana; ME maine; MD maryland; MA massachusetts; "
    "MI michigan; MN minnesota; MS mississippi; MO missouri; MT montana; NE nebraska; NV nevada; NH new "
    "hampshire; NJ new jersey; NM new mexico; NY new york; NC north carolina; ND north dakota; OH ohio; "
    "OK oklahoma; OR oregon; PA pennsylvania; RI rhode island; SC south carolina; SD south dakota; TN "
    "tennessee; TX texas; UT utah; VT vermont; VA virginia; WA washington; WV west virginia; WI "
    "wisconsin; WY wyoming; PR puerto rico; GU guam; VI virgin islands "
)
STATES = {entry.strip()[3:]: entry.strip()[:2] for entry in _STATES.split(";")}
STATE_CODES = frozenset(STATES.values())
ZIP_WORDS = frozenset({"zip", "code", "zipcode", "postal", "is"})  # between the state and its figures
ZIP_JOINERS = frozenset({"dash", "hyphen", "plus"})
