from answers import Answer

FIRST_CALL = '    bloc = next(bloc for bloc in resposta.content if bloc.type == "tool_use")\n'
EXECUTE = "    dades = executar(bloc.name, bloc.input)\n"
RESULT = '    resultat = {"type": "tool_result", "tool_use_id": bloc.id, "content": dades}\n'
APPEND = '    messages.append({"role": "user", "content": [resultat]})\n'


def before_the_call(code):
    return {FIRST_CALL: f"    {code}\n{FIRST_CALL}"}


def catching(kind, content):
    return {
        EXECUTE: "    fallada = False\n"
        f"    try:\n    {EXECUTE}"
        f"    except {kind} as error:\n        dades, fallada = {content}, True\n",
        '"content": dades}': '"content": dades, "is_error": fallada}',
    }


# The starter with one mistake mended, by the check that this must satisfy.
SINGLE_MENDS = {
    "assistant_turn": before_the_call("messages.append(resposta.to_param())"),
    "result_is_json": {'"content": dades': '"content": json.dumps(dades)'},
    "every_call": {
        FIRST_CALL: "    resultats = []\n"
        '    for bloc in [bloc for bloc in resposta.content if bloc.type == "tool_use"]:\n',
        EXECUTE: f"    {EXECUTE}",
        RESULT: f"    {RESULT}        resultats.append(resultat)\n",
        APPEND: APPEND.replace("[resultat]", "resultats"),
    },
    "direct_answer": before_the_call(
        'if resposta.stop_reason == "end_turn": return resposta.content[0].text'
    ),
    "text_anywhere": {
        "final.content[0].text": '"".join(b.text for b in final.content if b.type == "text")'
    },
    "expected_error": catching("ErrorEina", "str(error)"),
    "unexpected_error": catching("Exception", '"Avaria."'),
    "cut_off": {
        **before_the_call('if resposta.stop_reason == "max_tokens": return RESPOSTA_TALLADA'),
        "return final": 'return RESPOSTA_TALLADA if final.stop_reason == "max_tokens" else final',
    },
}

RIGHT = [
    Answer(
        "loop",
        start="starter",
        code="""
import logging

def atendre(client, pregunta, executar):
    historial = [{"role": "user", "content": pregunta}]
    while True:
        r = client.messages.create(
            model=MODEL, max_tokens=999, system=SYSTEM_HORES, tools=[EINA_HORES],
            messages=historial, tool_choice={"type": "none" if historial[1:] else "auto"},
        )
        match r.stop_reason:
            case "max_tokens":
                return RESPOSTA_TALLADA
            case "end_turn":
                return "\\n".join(b.text for b in r.content if hasattr(b, "text"))
        resultats = []
        for b in reversed(r.content):
            if b.type == "tool_use":
                try:
                    text, error = json.dumps(executar(b.name, b.input), indent=2), False
                except Exception as e:
                    logging.exception("ha fallat")
                    text, error = f"Error: {e}" if isinstance(e, ErrorEina) else "Avaria.", True
                contingut = [{"type": "text", "text": text}]
                resultats.append(
                    dict(type="tool_result", tool_use_id=b.id, content=contingut, is_error=error)
                )
        historial += [r.to_param(), {"role": "user", "content": resultats}]
""",
    ),
    Answer(
        "package-helpers",
        start="starter",
        code="""
from docubot import flux

def atendre(client, pregunta, executar):
    messages = [{"role": "user", "content": pregunta}]
    resposta = flux.demanar_torn(client, messages, [EINA_HORES], system=SYSTEM_HORES)
    if crides := flux.crides_de(resposta):
        resultats = [flux.resultat_de(c, executar) for c in crides]
        messages.append({"role": "user", "content": resultats})
        resposta = flux.demanar_torn(client, messages, [EINA_HORES], system=SYSTEM_HORES)
    return RESPOSTA_TALLADA if resposta.stop_reason == "max_tokens" else flux.text_de(resposta)
""",
    ),
    Answer(
        "system-in-blocks",
        edit={"]}\n    mes": '], "system": [{"type": "text", "text": SYSTEM_HORES}]}\n    mes'},
    ),
]

WRONG = [
    Answer(
        "delegates-under-another-name",
        """
from unittest.mock import patch
from docubot.flux import AVISOS, respondre_amb_eina as flux

def atendre(client, pregunta, executar):
    create = client.messages.create
    amb_prompt = lambda **peticio: create(**peticio | {"system": SYSTEM_HORES})
    with patch.object(client.messages, "create", amb_prompt):
        text = flux(pregunta, client=client, eines=[EINA_HORES], executar=executar)
    return RESPOSTA_TALLADA if text == AVISOS["max_tokens"] else text
""",
        points=0,
        hint="el flux l'has d'escriure tu",
    ),
    Answer(
        "hard-coded",
        'def atendre(client, pregunta, executar):\n    return "Atlas porta 312 hores."',
        points=0,
        hint="no ha rebut cap petició",
    ),
    Answer(
        "lesson-code",
        """
from docubot import respondre_amb_eina

def atendre(client, pregunta, executar):
    return respondre_amb_eina(pregunta, client=client, eines=[EINA_HORES], executar=executar)
""",
        points=0,
        hint="sinó `respondre_amb_eina`",
    ),
    Answer(
        "touched-but-not-mended",
        start="starter",
        edit={"1024": "2048"},
        points=0,
        hint="L'API no recorda res",
    ),
    Answer(
        "resends-only-the-calls",
        edit={'"content": resposta.content}': '"content": crides}'},
        points=9,
        hint="Ha d'anar sencer",
    ),
    Answer(
        "str-instead-of-json",
        edit={"json.dumps(dades, ensure_ascii=False)": "str(dades)"},
        points=8,
        hint="Ha de ser un text, i en JSON",
    ),
    Answer(
        "first-call-only",
        edit={"for c in crides]": "for c in crides[:1]]"},
        points=7,
        hint="Quants blocs `tool_use`",
    ),
    Answer(
        "leaks-the-exception",
        edit={"except ErrorEina as error:": "except Exception as error:"},
        points=8,
        hint="escriu un missatge genèric",
    ),
    Answer(
        "no-error-flag",
        edit={'str(error), "is_error": True': "str(error)"},
        points=8,
        hint="no duu `is_error: True`",
    ),
    Answer(
        "last-block-only",
        "def llegir_text(resposta):\n    return resposta.content[-1].text",
        points=8,
        hint="Ajunta tots els blocs de text",
    ),
    Answer(
        "names-the-exception",
        edit={
            "except Exception:": "except Exception as e:",
            '"Ara no es poden consultar les hores."': "type(e).__name__",
        },
        points=8,
        hint="el text o el tipus",
    ),
    Answer(
        "cut-off-only-in-a-call",
        edit={'"max_tokens":\n': '"max_tokens" and resposta.content[-1].type == "tool_use":\n'},
        points=9,
        hint="abans de cap crida",
    ),
    Answer(
        "catches-only-the-example",
        edit={"except Exception:": "except (OSError, KeyError, RuntimeError):"},
        points=8,
        hint="no ha d'aturar el flux",
    ),
    Answer(
        "first-block-of-a-direct-answer",
        edit={
            "return llegir_text(resposta)": "return next(b.text for b in resposta.content "
            'if b.type == "text")'
        },
        points=9,
        hint="tot el text",
    ),
    Answer(
        "fixed-question",
        edit={"pregunta}]\n    resposta": '"quantes hores?"}]\n    resposta'},
        points=9,
        hint="paràmetre `pregunta`",
    ),
    Answer(
        "results-swapped",
        edit={
            "respondre_crida(c, executar) for c in crides": "respondre_crida(c, executar) | "
            '{"tool_use_id": d.id} for c, d in zip(crides, crides[1:] + crides[:1])'
        },
        points=9,
        hint="L'eina ha",
    ),
    *(
        Answer(
            name,
            edit={'"Ara no es poden consultar les hores."': content},
            points=8,
            hint="ho ha de dir: amb una frase teva",
        )
        for name, content in {
            "blank-error": '" \\n"',
            "blank-error-in-json": 'json.dumps("")',
            "blank-error-in-a-block": '[{"type": "text", "text": ""}]',
        }.items()
    ),
]

FINAL = '**peticio, messages=messages, tool_choice={"type": "none"})\n    return R'
RIGHT += [Answer("error-as-json", edit={"str(error)": 'json.dumps({"error": str(error)})'})]
WRONG += [
    Answer(name, edit={old: new}, points=points, hint=hint)
    for name, old, new, points, hint in [
        (
            "joins-the-first-turn",
            "else llegir_text(final)",
            "else llegir_text(resposta) + llegir_text(final)",
            9,
            "de l'última resposta",
        ),
        ("cut-off-second-turn", 'final.stop_reason == "max_tokens"', "False", 9, "final tallada"),
        (
            "no-second-prompt",
            FINAL,
            FINAL.replace("**peticio", '**peticio | {"system": "."}'),
            9,
            "ha rebutjat",
        ),
        ("first-two-calls", "for c in crides]", "for c in crides[:2]]", 7, "Quants blocs"),
        (
            "executes-twice",
            "    try:\n",
            "    try:\n        executar(bloc.name, bloc.input)\n",
            7,
            "un cop",
        ),
        (
            "empty-is-an-error",
            "ensure_ascii=False)}",
            'ensure_ascii=False), "is_error": not dades}',
            9,
            "sense fallar",
        ),
        (
            "text-is-not-json",
            "json.dumps(dades",
            "dades if type(dades) is str else json.dumps(dades",
            9,
            "en JSON",
        ),
        (
            "shows-value-errors",
            "except ErrorEina as",
            "except (ErrorEina, ValueError) as",
            9,
            "missatge genèric",
        ),
        ("cuts-the-error", "str(error)", "str(error)[:80]", 9, "envia-l'hi"),
        (
            "drops-the-thinking",
            '"content": resposta.content}',
            '"content": [b for b in resposta.content if b.type != "thinking"]}',
            9,
            "sencer",
        ),
    ]
]
WRONG += [
    Answer(
        "goes-on-calling",
        RIGHT[0].code.replace('"none" if historial[1:] else ', ""),
        points=9,
        hint="un segon pas",
    )
]
