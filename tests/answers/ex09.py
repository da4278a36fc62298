from answers import Answer, slip

KEY = "a_json(sorted(bloc.input.items()))"
RUN = "a_json(executar(bloc.name, bloc.input))"
TURN = "resposta.to_param()"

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
    Answer(
        "error-through-json-dumps",
        "import json",
        edit={"str(error)": 'json.dumps({"error": str(error)})'},
    ),
    Answer("results-in-reverse", edit={"for bloc in crides]}": "for bloc in crides][::-1]}"}),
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
        hint=": 2, i n'esperava 1",
    ),
    Answer(
        "first-call-only",
        edit={"for bloc in crides]": "for bloc in crides[:1]]"},
        points=5,
        hint="were found without 'tool_result'",
    ),
    Answer(
        "leaks-the-exception",
        edit={"except ErrorEina as error": "except Exception as error"},
        points=6,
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
        points=6,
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
        hint=": 2, i n'esperava 1",
    ),
    Answer(
        "key-without-argument-names",
        edit={"sorted(bloc.input.items())": "sorted(map(str, bloc.input.values()))"},
        points=8,
        hint=": 0, i n'esperava 1",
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
        points=7,
        hint="torns, no crides",
    ),
    Answer(
        "catches-only-some",
        edit={"except Exception:": "except (OSError, KeyError, RuntimeError):"},
        points=6,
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
        points=5,
        hint="l'`id` de la seva crida",
    ),
    Answer("blank-error", edit={"L'eina ha fallat.": " "}, points=8, hint="una frase teva"),
    slip(
        "python-for-json",
        RUN,
        "str(executar(bloc.name, bloc.input))",
        points=3,
        hint="sencer i en JSON",
    ),
    slip(
        "json-twice",
        '"content": fetes[clau]',
        '"content": a_json(fetes[clau])',
        points=3,
        hint="sencer i en JSON",
    ),
    slip("cuts-long-results", RUN, f"{RUN}[:2000]", points=8, hint="sencer i en JSON"),
    slip(
        "error-by-its-words",
        "fetes[clau]}",
        'fetes[clau], "is_error": "error" in fetes[clau]}',
        points=8,
        hint="`is_error=True`",
    ),
    slip(
        "drops-the-text-of-a-turn",
        TURN,
        '{"role": "assistant", "content": [b for b in resposta.content if b.type != "text"]}',
        points=8,
        hint="El torn va sencer",
    ),
    slip(
        "only-the-last-step",
        f"messages.append({TURN})",
        f"messages[1:] = [{TURN}]",
        points=1,
        hint="Reenvia tota la conversa",
    ),
    slip("key-in-lower-case", KEY, f"{KEY}.lower()", points=8, hint=": 0, i n'esperava 1"),
    slip(
        "key-of-values",
        KEY,
        "str([v for k, v in sorted(bloc.input.items())])",
        points=8,
        hint=": 0, i n'esperava 1",
    ),
    slip(
        "key-of-texts",
        KEY,
        "str(sorted((k, str(v)) for k, v in bloc.input.items()))",
        points=8,
        hint=": 0, i n'esperava 1",
    ),
    slip(
        "key-that-cannot-hold-a-list",
        KEY,
        "frozenset(bloc.input.items())",
        points=8,
        hint="unhashable",
    ),
    slip(
        "remembers-one-turn",
        "ultim = pas ==",
        "fetes.clear()\n        ultim = pas ==",
        points=8,
        hint=": 2, i n'esperava 1",
    ),
    slip(
        "remembers-after-the-turn",
        "if clau not in fetes:",
        "if clau not in fetes or str(bloc.input) not in str(messages[:-1]):",
        points=8,
        hint=": 2, i n'esperava 1",
    ),
    slip(
        "remembers-a-failure",
        "except ErrorEina as error:",
        "except ErrorEina as error:\n            fetes[clau] = str(error)",
        points=8,
        hint="Falla el primer cop",
    ),
    slip(
        "shows-value-errors",
        "except ErrorEina as",
        "except (ErrorEina, ValueError) as",
        points=8,
        hint="duia una credencial",
    ),
    slip(
        "at-least-one-step",
        "    fetes = {}",
        "    fetes, max_passos = {}, max_passos or 1",
        points=8,
        hint="`max_passos=0`",
    ),
    slip(
        "a-limit-of-its-own",
        "    fetes = {}",
        "    fetes, max_passos = {}, min(max_passos, 3)",
        points=4,
        hint="Reenvia tota la conversa",
    ),
    slip(
        "repeats-are-free",
        "pas == max_passos",
        "len(fetes) >= max_passos",
        points=7,
        hint="només l'última amb `none`",
    ),
    slip(
        "knows-two-cut-offs",
        'stop_reason != "tool_use"',
        'stop_reason in ("end_turn", "max_tokens", "refusal")',
        points=9,
        hint="model_context_window_exceeded",
    ),
    Answer(
        "retries-by-itself",
        """
def respondre_amb_bucle(client, pregunta, eines, executar, max_passos, bucle=respondre_amb_bucle):
    def insistir(nom, arguments):
        try:
            return executar(nom, arguments)
        except Exception:
            return executar(nom, arguments)

    return bucle(client, pregunta, eines, insistir, max_passos)
""",
        points=8,
        hint="és el model qui decideix",
    ),
]
