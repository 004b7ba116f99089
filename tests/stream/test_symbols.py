import pytest

from schemas.records import Position
from schemas.settings import Settings
from schemas.story import Story
from stream.prepare import prepare
from stream.symbols import parse_symbols
from stream.watched import BadLine
from tests.support.data import ROOT

TABLE = """symbol,name,aliases
ACME.L,"Acme, Inc.",Acme|Acme Widgets
ACMB,Acme Bank
TGT,TARGET CORP,Target
ALL,Allstate,ALL
T,AT&T
NESN,Nestlé
EBAY,eBay
ADS,adidas
GOOG,Alphabet
GOOGL,Alphabet
"""


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("ACME WINS ORDER", ["ACME.L"]),
        ("Acme Bank lends to Acme's rival", ["ACMB", "ACME.L"]),
        ("Acmes and the acme of style", []),
        ("Broker lifts price target", []),
        ("Target Corp falls", ["TGT"]),
        ("All is well at ALL", ["ALL"]),
        ("AT&T, NESTLE, eBay and adidas", ["T", "NESN", "EBAY", "ADS"]),
        ("Alphabet", ["GOOG", "GOOGL"]),
    ],
)
def test_names_and_aliases_give_their_symbols(text, symbols):
    assert parse_symbols(TABLE).find(text) == symbols


def test_a_spreadsheets_table_is_read():
    text = "Our list;;\n\nCompany Name;Sector;Ticker;Alias 1;Alias 2\n Acme Plc ;Tools; 0005.HK ;Acme;Widgetco\n;;;;\n"
    assert parse_symbols(text).find("Widgetco sells Tools") == ["0005.HK"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "line 1: no header"),
        ("symbol,name\n", "line 1: no symbol follows"),
        ("symbol,ticker,name\n", "line 1: two columns"),
        ("symbol,name\nA,Acme\n\nB\n", "line 4: B has no name"),
        ("symbol,name\n,Acme\n", "line 2: the row needs a symbol"),
        ("symbol,name\nA,Acme, Inc.\n", "line 2: the row has more cells"),
        ('symbol,name\nA,Acme\nB,"Borel\nC,Corex\n', "line 3: a quote"),
        ("symbol,name\nA,&\n", "line 2: a name of A has no letter"),
    ],
)
def test_a_fault_names_its_line(text, fault):
    with pytest.raises(BadLine, match=fault):
        parse_symbols(text)


def test_a_flash_is_tagged_after_its_own_tickers():
    story = Story(headline="KELDWYN BANK LENDS TO HALVERN <HLVN.L>", tickers=["X"])
    request = prepare(story, Settings(symbols=ROOT / "examples" / "symbols.csv"), Position(partition=0, offset=0))
    assert request.story.tickers == ["X", "HLVN.L", "KLDW"]
    assert request.event_id == story.fingerprint()
