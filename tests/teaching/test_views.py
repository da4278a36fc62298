import re

import pandas as pd
import pytest

from docubot.views import bars, listings
from docubot.views.transcript import transcript_html, transcript_text


def call(id_):
    return {"type": "tool_use", "id": id_, "name": "eina", "input": {}}


def result(id_, **extra):
    return {"type": "tool_result", "tool_use_id": id_, "content": "x", **extra}


def test_calls_and_results_are_paired_and_faults_are_marked():
    text = transcript_text(
        [
            {"role": "assistant", "content": [call("a"), call("b")]},
            {"role": "user", "content": [result("b", is_error=True), result("z")]},
            {"role": "assistant", "content": [call("c")]},
        ]
    )
    assert text.splitlines() == [
        "1. assistant",
        "   [tool_use · crida 1 · a · ✗ sense resultat] eina({})",
        "   [tool_use · crida 2 · b] eina({})",
        "2. user",
        "   [tool_result · crida 2 · b · ✗ is_error] x",
        "   [tool_result · crida ? · z · ✗ cap crida no té aquest id] x",
        "3. assistant",
        "   [tool_use · crida 3 · c] eina({})",
    ]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "<i>", "content": "x"},
        {"role": "user", "content": "<i>"},
        {"role": "user", "content": [{"type": "<i>"}]},
        {"role": "user", "content": [call("<i>")]},
        {"role": "user", "content": [{**call("a"), "input": {"k": "<i>"}}]},
        {"role": "user", "content": [result("a", content="<i>")]},
    ],
)
def test_text_stays_text(message):
    html = transcript_html([message])
    assert "<i>" not in html
    assert "&lt;i&gt;" in html


def test_data_cannot_close_its_code_block(monkeypatch):
    shown = []
    monkeypatch.setattr(listings, "show", lambda rich, *_: shown.append(rich))
    listings.mostrar_json("````")
    assert '\n`````json\n"````"\n`````\n' in shown[0]


def test_a_chart_of_percentages_is_to_scale_and_described_in_words(monkeypatch):
    shown = []
    monkeypatch.setattr(bars, "show", lambda html, text: shown.append(html))
    table = pd.DataFrame({"forma": [25, 50, None]}, index=["a", '"<b>', "c"])
    bars.grafic_percentatges(table, "Aturades a")
    alt = re.search(r'aria-label="([^"]+)"', shown[0])[1].replace("\xa0", " ")
    assert alt.endswith("Aturades a forma: a, 25 %; &quot;&lt;b&gt;, 50 %; c, desconegut.")
    assert re.findall(r"height:14px;width:([\d.]+)%", shown[0]) == ["11.5", "23.0", "0.0"]


def test_a_file_is_shown_by_its_type_and_first_characters():
    source = {"type": "base64", "media_type": "image/png", "data": "A" * 5000}
    image = {"type": "image", "source": source}
    text = transcript_text([{"role": "user", "content": [result("a", content=[image]), image]}])
    assert text.count('"image/png", "data": "AAAAAAAAAAAAAAAA…"') == 2
