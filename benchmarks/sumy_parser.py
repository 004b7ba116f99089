"""sumy's own parsing, with NLTK's Punkt untrained, so that nothing has to be downloaded."""

from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser


class OfflineTokenizer(Tokenizer):
    def _get_sentence_tokenizer(self, language):
        return PunktSentenceTokenizer()

    def _get_word_tokenizer(self, language):
        return NLTKWordTokenizer()


TOKENIZER = OfflineTokenizer("english")


def parse(body):
    return PlaintextParser.from_string(body, TOKENIZER).document
