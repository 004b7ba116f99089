"""How newswires spell numbers, scales, currencies and units."""

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
TENS = {word: 20 + 10 * index for index, word in enumerate(_TENS)}
NUMBER_WORDS = {word: value for value, word in enumerate(_SMALL)} | TENS
ORDINAL_WORDS = {
    word: value
    for value, word in enumerate("first second third fourth fifth sixth seventh eighth ninth tenth".split(), 1)
}
MONTHS = frozenset(
    """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec""".split()
)


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split("|")}


SCALES = {
    spelling: int(power)
    for spelling, power in _spellings(
        {
            "2": "hundred",
            "3": "thousand|k",
            "5": "lakh",
            "6": "million|millions|mln|mlns|mn|mil|m|mm",
            "7": "crore",
            "9": "billion|billions|bln|bn|bil|b",
            "12": "trillion|trln|tln|trn|tn",
        }
    ).items()
}
"""Powers of ten."""

CURRENCY_SIGNS = _spellings(
    {
        "$": "$",
        "USD": "us$|u.s.$|usd",
        "CAD": "c$|ca$|cad",
        "AUD": "a$|au$|aud",
        "NZD": "nz$|nzd",
        "HKD": "hk$|hkd",
        "SGD": "s$|sgd",
        "TWD": "nt$|t$|twd",
        "BRL": "r$|brl",
        "GBP": "£|gbp",
        "EUR": "€|eur",
        "¥": "¥",
        "JPY": "jpy",
        "CNY": "cny|rmb",
        "CHF": "chf|sfr",
        "INR": "₹|inr",
        "KRW": "₩|krw",
        "RUB": "₽",
        "rupee": "rs|rs.",
        "SEK": "sek",
        "NOK": "nok",
        "DKK": "dkk",
        "ZAR": "zar",
        "DEM": "dm",
    }
)
"""What stands before an amount."""

_DOLLAR = ("dollar", "dollars", "dlr", "dlrs")
_DOLLARS = {
    "USD": ("u.s.", "us", "u.s"),
    "CAD": ("canadian", "can"),
    "AUD": ("australian",),
    "NZD": ("new zealand", "n.z."),
    "HKD": ("hong kong", "h.k.", "hk"),
    "SGD": ("singapore",),
    "TWD": ("taiwan",),
}
CURRENCIES = (
    _spellings(
        {
            "$": "|".join(_DOLLAR),
            "GBP": "stg|sterling|pounds sterling|british pounds",
            "EUR": "euro|euros",
            "JPY": "yen",
            "CNY": "yuan|renminbi",
            "CHF": "swiss franc|swiss francs",
            "FRF": "french franc|french francs",
            "BEF": "belgian franc|belgian francs",
            "DEM": "mark|marks|deutschemarks",
            "ITL": "lire",
            "NLG": "guilder|guilders",
            "ESP": "peseta|pesetas",
            "XEU": "ecu|ecus|european currency units",
            "KRW": "won",
            "ZAR": "rand",
            "BRL": "reais",
            "RUB": "rouble|roubles|ruble|rubles",
            "SEK": "swedish crown|swedish crowns",
            "NOK": "norwegian crown|norwegian crowns",
            "DKK": "danish crown|danish crowns",
            "MYR": "ringgit",
            "THB": "baht",
            "IDR": "rupiah",
            # Several countries share these names.
            "pound": "pound|pounds",
            "franc": "franc|francs",
            "crown": "crown|crowns|kronor|kroner",
            "peso": "peso|pesos",
            "rupee": "rupee|rupees",
            "dinar": "dinar|dinars",
            "riyal": "riyal|riyals",
            "lira": "lira",
        }
    )
    | {f"{place} {word}": code for code, places in _DOLLARS.items() for place in places for word in _DOLLAR}
    | {sign: code for sign, code in CURRENCY_SIGNS.items() if sign.isalpha() or sign in "€£"}
)
HUNDREDTHS = _spellings({"$": "cent|cents|ct|cts|c|¢|u.s. cents", "GBP": "p|pence", "EUR": "euro cent|euro cents"})
RATES = _spellings(
    {
        "%": "%|pct|pc|percent|per cent",
        "pp": "percentage point|percentage points|pct point|pct points",
        "bp": "basis point|basis points|bp|bps",
        "point": "point|points|pts",
    }
)
MEASURES = _spellings(
    {
        "tonne": "tonne|tonnes|metric ton|metric tons",
        "ton": "ton|tons",
        "barrel": "barrel|barrels|bbl|bbls",
        "bpd": "bpd|barrels per day|barrels a day|barrel per day",
        "ounce": "ounce|ounces|oz",
        "bushel": "bushel|bushels|bu",
        "lb": "lb|lbs",
        "kg": "kg|kilo|kilos|kilograms",
        "gallon": "gallon|gallons",
        "bag": "bag|bags",
        "acre": "acre|acres",
        "hectare": "hectare|hectares",
        "mile": "mile|miles",
        "km": "km|kilometre|kilometres|kilometer|kilometers",
        "MW": "mw|megawatt|megawatts",
        "GW": "gw|gigawatt|gigawatts",
        "share": "share|shares|shrs",
    }
)
DURATIONS = _spellings(
    {
        "hour": "hour|hours",
        "day": "day|days",
        "week": "week|weeks",
        "month": "month|months|mths",
        "year": "year|years|yr|yrs",
    }
)
DURATION_UNITS = frozenset(DURATIONS.values())
MONEY = frozenset({*CURRENCY_SIGNS.values(), *CURRENCIES.values()})

_VAGUE = {
    "$": set(_DOLLARS),
    "¥": {"JPY", "CNY"},
    "pound": {"GBP", "lb"},
    "franc": {"CHF", "FRF", "BEF"},
    "crown": {"SEK", "NOK", "DKK"},
    "rupee": {"INR"},
    "point": {"pp"},
    "ton": {"tonne"},
}
_SAFE_TO_NARROW = {("JPY", "¥"), ("CNY", "¥"), ("lb", "pound")}


def unit_agrees(stated: str | None, source: str | None) -> bool:
    """A headline may be vaguer than its story, but not about dollars: readers take a bare "$" for US ones."""
    if stated == "$":
        return source in ("$", "USD")
    return stated == source or source in _VAGUE.get(stated or "", ()) or (stated, source) in _SAFE_TO_NARROW
