from answers import Answer

RIGHT = [
    Answer(
        "while-and-threads",
        start="starter",
        code="""
import json
from concurrent.futures import ThreadPoolExecutor

def respondre_amb_bucle(cl, q, tools, run, n):
    history, memo = [{"role": "user", "content": q}], []

    def one(call):
        for name, arguments, text in memo:
            if (name, arguments) == (call.name, call.input):
                return text, False
        try:
            text = json.dumps(run(call.name, call.input), indent=1)
        except Exception as e:
            return (f"Error: {e}" if isinstance(e, ErrorEina) else "Error intern"), True
        memo.append((call.name, call.input, text))
        return text, False

    while True:
        extra = {} if n else {"tool_choice": {"type": "none"}}
        r = cl.messages.create(model=MODEL, max_tokens=900, tools=tools, messages=history, **extra)
        if r.stop_reason != "tool_use" or not n:
            return "\\n".join(b.text for b in r.content if b.type == "text") or "(res)"
        n -= 1
        calls = [b for b in r.content if b.type == "tool_use"]
        with ThreadPoolExecutor() as pool:
            done = list(pool.map(one, calls))
        history += [{"role": "assistant", "content": r.content}, {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": c.id, "is_error": bad,
             "content": [{"type": "text", "text": text}]} for c, (text, bad) in zip(calls, done)
        ]}]
""",
    ),
    Answer(
        "package-helpers-and-a-memo",
        start="starter",
        code="""
import json
from docubot.flux import crides_de, demanar_torn, resultat_de, text_final

def respondre_amb_bucle(client, pregunta, eines, executar, max_passos=5):
    messages, memoria = [{"role": "user", "content": pregunta}], {}

    def recordant(nom, arguments):
        clau = json.dumps([nom, arguments], sort_keys=True)
        if clau not in memoria:
            memoria[clau] = executar(nom, arguments)
        return memoria[clau]

    for _ in range(max_passos):
        resposta = demanar_torn(client, messages, eines)
        if not crides_de(resposta):
            return text_final(resposta)
        resultats = [resultat_de(c, recordant) for c in crides_de(resposta)]
        messages.append({"role": "user", "content": resultats})
    return text_final(demanar_torn(client, messages, eines, tool_choice={"type": "none"}))
""",
    ),
    Answer(
        "keywords",
        edit={"executar(bloc.name, bloc.input)": "executar(nom=bloc.name, arguments=bloc.input)"},
    ),
]

WRONG = [
    Answer(
        "typo-inside-the-try",
        edit={"a_json(executar(": "json.dumps(executar("},
        points=0,
        hint="amagat aquest error del teu codi: `NameError: name 'json' is not defined`",
    ),
    Answer(
        "hard-coded",
        edit={"executar(bloc.name": "executar_biblioteca(bloc.name"},
        points=0,
        hint="Fas servir el paràmetre `executar`",
    ),
    Answer(
        "lesson-code",
        """
from docubot.flux import crides_de, demanar_torn, resultat_de, text_final

def respondre_amb_bucle(client, pregunta, eines, executar, max_passos):
    messages = [{"role": "user", "content": pregunta}]
    for _ in range(max_passos):
        resposta = demanar_torn(client, messages, eines)
        if not (crides := crides_de(resposta)):
            return text_final(resposta)
        messages.append({"role": "user", "content": [resultat_de(c, executar) for c in crides]})
    return text_final(demanar_torn(client, messages, eines, tool_choice={"type": "none"}))
""",
        points=8,
        hint="dues eren repetides",
    ),
    Answer(
        "first-call-only",
        edit={"for bloc in crides]": "for bloc in crides[:1]]"},
        points=9,
        hint="were found without 'tool_result'",
    ),
    Answer(
        "leaks-the-exception",
        edit={"except ErrorEina as error": "except Exception as error"},
        points=8,
        hint="duia una credencial",
    ),
    Answer(
        "hides-every-error",
        edit={"str(error)": '"Error"'},
        points=8,
        hint="està escrit per al model",
    ),
    Answer(
        "never-says-none",
        edit={'"none" if ultim else "auto"': '"auto"'},
        points=8,
        hint="només l'última amb `none`",
    ),
    Answer(
        "trusts-none",
        edit={"if ultim or resposta": "if resposta"},
        points=8,
        hint="l'ha de fer complir el teu codi",
    ),
    Answer(
        "drops-the-tools",
        edit={"tools=eines": "tools=eines[:1] if ultim else eines"},
        points=8,
        hint="les mateixes `eines`",
    ),
    Answer(
        "runs-a-cut-off-call",
        edit={'stop_reason != "tool_use"': 'stop_reason == "end_turn"'},
        points=9,
        hint="s'ha aturat per `max_tokens`",
    ),
    Answer(
        "empty-answer",
        edit={' or "No he pogut acabar la resposta."': ""},
        points=7,
        hint="retorna un avís",
    ),
    Answer(
        "remembers-for-ever",
        "fetes = {}",
        edit={"    fetes = {}\n": ""},
        points=8,
        hint="Cada pregunta comença de zero",
    ),
    Answer(
        "key-without-the-name",
        edit={"(bloc.name, a_json(": "(0, a_json("},
        points=8,
        hint="coincideixen el nom i els arguments",
    ),
    Answer(
        "key-in-order",
        edit={"sorted(bloc.input.items())": "bloc.input"},
        points=8,
        hint="en un altre ordre",
    ),
    Answer(
        "key-without-argument-names",
        edit={"sorted(bloc.input.items())": "sorted(map(str, bloc.input.values()))"},
        points=8,
        hint="cada valor amb el seu nom",
    ),
    Answer(
        "forgets-an-empty-result",
        edit={
            "if clau not in fetes:": "if not fetes.get(clau):",
            "a_json(executar(bloc.name, bloc.input))": "executar(bloc.name, bloc.input)",
            '"content": fetes[clau]': '"content": a_json(fetes[clau])',
        },
        points=8,
        hint="Un resultat buit",
    ),
    Answer(
        "counts-calls-not-turns",
        edit={"pas == max_passos": 'sum(len(m["content"]) for m in messages[2::2]) >= max_passos'},
        points=9,
        hint="torns, no crides",
    ),
    Answer(
        "catches-only-some",
        edit={"except Exception:": "except (OSError, KeyError, RuntimeError):"},
        points=8,
        hint="ha llançat",
    ),
    Answer(
        "names-the-exception",
        edit={
            "except Exception:": "except Exception as e:",
            '"L\'eina ha fallat."': "type(e).__name__",
        },
        points=8,
        hint="el text o el tipus",
    ),
    Answer(
        "fixed-question",
        edit={'"content": pregunta': '"content": "on és Solitud?"'},
        points=8,
        hint="paràmetre `pregunta`",
    ),
    Answer(
        "results-swapped",
        edit={
            "resultat_de(bloc) for bloc in crides": 'resultat_de(c) | {"tool_use_id": d.id} '
            "for c, d in zip(crides, crides[::-1])"
        },
        points=9,
        hint="l'`id` de la seva crida",
    ),
    Answer("blank-error", edit={"L'eina ha fallat.": " "}, points=8, hint="una frase teva"),
]
