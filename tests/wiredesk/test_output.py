from tests.support.stories import request_for
from wiredesk.cli.output import RecordWriter
from workers.enricher import Ticket


def test_story_text_in_a_table_stays_text(capsys):
    request = request_for(id="\x1b[2J[/id]", headline="[bold]ACME[/] :smile: \x1b]0;title\x07")
    RecordWriter(table=True).write(Ticket(request).record())
    shown = capsys.readouterr().out
    assert "[bold]ACME[/] :smile:" in shown
    assert "\x1b" not in shown
