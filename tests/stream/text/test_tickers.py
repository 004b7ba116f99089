import pytest

from stream.text.tickers import without_codes


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("Acme <ACME.L> buys <Borel Bank> and <3M Paper Co>", "Acme buys Borel Bank and 3M Paper Co"),
        ("<Borel Bank said so", "Borel Bank said so"),
        ("Growth of <5% and margins >30%, if x < y", "Growth of <5% and margins >30%, if x < y"),
    ],
)
def test_codes_and_brackets_go_but_comparisons_stay(text, plain):
    assert without_codes(text) == plain
