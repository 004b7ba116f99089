"""Reduces a story's body and headline, in plain text or HTML, to their own text."""

from .characters import decode_entities, without_controls
from .furniture import without_furniture
from .markup import marked_up_paragraphs
from .pages import without_page_furniture
from .paragraphs import Paragraph
from .roles import assign_roles
from .tags import find_markup
from .wraps import plain_paragraphs


def clean_line(text: str) -> str:
    """For text that is already plain, such as a model's."""
    return " ".join(without_controls(text).split())


def clean_headline(headline: str) -> str:
    if markup := find_markup(headline):
        return " ".join(paragraph.text for paragraph in marked_up_paragraphs(headline, markup))
    return clean_line(decode_entities(headline))


def clean_body(body: str, must_keep_text: bool = False) -> list[Paragraph]:
    """With `must_keep_text`, a body that is nothing but a dateline, byline or sign-off keeps it."""
    paragraphs = without_furniture(_paragraphs(body)) or (_paragraphs(body) if must_keep_text else [])
    assign_roles(paragraphs)
    return paragraphs


def text_of(paragraphs: list[Paragraph]) -> str:
    return "\n".join([paragraph.text for paragraph in paragraphs])


def _paragraphs(body: str) -> list[Paragraph]:
    if markup := find_markup(body):
        return marked_up_paragraphs(body, markup)
    return plain_paragraphs(without_page_furniture(without_controls(decode_entities(body))))
