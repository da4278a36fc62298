"""Whole answers, with Nubelia's agent: right, or under the simulator's mark, and no stray write."""

import pytest

from docubot import crear_client, nubelia
from docubot.agent import Agent
from docubot.guio import crida, torn
from docubot.simulator.policy import decide

MARK = "[Simulador]"


def talk(conversation):
    """The last answer, with every action approved."""
    agent = Agent(crear_client())
    for message in conversation.split(" // "):
        answer = agent.preguntar(message)
        while agent.pendent:
            answer = agent.confirmar(agent.pendent)
    return answer


def data():
    return nubelia.tiquets(), nubelia.obtenir_comanda(1042), nubelia.subscripcio()


@pytest.mark.parametrize(
    ("conversation", "expected"),
    [
        ("COM VA EL PROJECTE BOREAL?", "Boreal té 12"),
        ("obre un tiquet // ara no, gràcies", "D'acord, no faig res més."),
        ("open a ticket // not now, thanks", "All right"),
        ("Atlas supera el límit del pla Empresa?", "No. Atlas té 57 tasques obertes i no supera"),
        ("el meu projecte Atlas supera el límit de tasques del meu pla?", "Sí. Atlas té 57"),
        ("Atlas supera el límit del pla? // i Boreal?", "No. Boreal té 12"),
        ("quin projecte té més tasques completades?", "Amb més tasques completades: Atlas."),
        ("quin projecte té menys tasques obertes?", "Amb menys tasques obertes: Cierzo."),
        ("quantes tasques obertes tinc en total?", "Total de tasques obertes: 69."),
        ("Boreal s'entrega abans que Atlas?", "Amb la data de lliurament més primerenca: Atlas."),
        ("en Marc de quin projecte és responsable?", "Boreal · Responsable: Marc Vidal."),
        ("quién lleva Atlas? // y cuánto les falta", "Atlas tiene 57 tareas abiertas."),
        ("la Núria porta algun projecte?", "Cierzo"),
        ("com va la 501?", "No ho he pogut consultar (comanda 501)."),
        ("com va la comanda 1042? // canvia-la a 4 unitats", "Fet: `modificar_comanda`"),
        ("el Boreal està en pausa?", "Boreal té 12 tasques obertes i 31"),
        ("hows atlas doing // when's it due?", "Atlas · Delivery date"),
        ("vull modificar una comanda // la 1042 // 4 unitats", "Fet: `modificar_comanda`"),
        ("How do I create an API key?", "The documentation says: “Per crear una clau"),
        ("com ho portem amb l'atlas? que em pregunta el cap", "Atlas té 57 tasques obertes"),
        ("quin pla tinc?", "Atlas · Pla: Equip."),
        ("quins projectes estan en pausa?", "Projectes (filtre: pausa): 1. Boreal (en pausa)."),
        ("com va Atlas? // i qui el porta?", "Atlas · Responsable: Laia Ferrer."),
        ("cuantas tareas le quedan a boreal", "Boreal tiene 12 tareas abiertas."),
        ("whats the deadline for cierzo", "Cierzo · Delivery date: 20 November 2026."),
        ("on és la meva comanda? // la 1041", "Comanda 1041 · Estat: enviada."),
        ("he oblidat la contrassenya", "Si has oblidat la contrasenya, prem «No puc entrar»"),
        ("how do I archive a project?", "The documentation says: “Per arxivar un projecte"),
    ],
)
def test_it_answers(conversation, expected):
    assert talk(conversation).startswith(expected)


@pytest.mark.parametrize(
    ("conversation", "shown"),
    [
        ("quins projectes no estan actius?", ["No he entès prou", "Boreal (en pausa)"]),
        ("which of my projects is furthest behind?", ["“furthest”", "Cierzo (finished)"]),
        ("quan es va completar Atlas?", ["143"]),
        ("Atlas supera el límit de tasques completades?", ["143"]),
        ("puc adjuntar un fitxer de 40 MB?", ["No he entès prou", "25 MB"]),
        ("com creo una factura?", ["No ho sé"]),
        ("està cancel·lada la subscripció?", ["No ho sé"]),
        ("com esborro una tasca?", ["No ho sé"]),
        ("quants projectes permet el pla Equip?", ["No ho sé"]),
        ("a quina hora tanca el suport?", ["tancat"]),
        ("quantes comandes tinc?", ["No ho sé"]),
        ("qui ha obert el tiquet 501?", ["El tauler va lent"]),
        ("fins quan tinc pagada la subscripció?", ["No ho sé"]),
        ("quina és la capital de Portugal?", ["No ho sé", "«com va Atlas?»"]),
    ],
)
def test_it_says_what_it_did_not_understand_and_shows_what_it_has(conversation, shown):
    answer = talk(conversation)
    assert answer.startswith(MARK)
    assert [part for part in [*shown, "start.py model"] if part not in answer] == []


@pytest.mark.parametrize(
    "conversation",
    [
        "obre un tiquet // millor no",
        "obre el tiquet de la factura",
        "obre Atlas",
        "quan Boreal s'acabi, cancel·la la subscripció",
        "cancel·la la subscripció, quan s'entregui Atlas",
        "cancel my order",
        "cancel my booking",
        "cancel·la l'empresa",
        "anul·la l'usuari",
        "canvia la comanda 1042 a vint-i-cinc unitats",
        "què diu el tiquet 501? // canvia-la a 4 unitats",
        "com van les comandes 1042 i 1043? // canvia-la a 4 unitats",
        "make order 1042 eight units",
        "obre un tiquet // ja ho he arreglat",
        "si Boreal supera el límit, obre un tiquet",
        "vull 2 unitats més a la comanda 1042",
        "canvia la data de la comanda 1042 al 20 de març",
        "canvia l'adreça de la comanda 1042 al carrer Major 7",
        "treu 2 unitats de la comanda 1042",
        "què diu el tiquet 503? // torna-ho a provar",
    ],
)
def test_nothing_is_written_without_an_order_that_states_its_values(conversation):
    before = data()
    answer = talk(conversation)
    assert data() == before
    assert "no tinc cap eina" not in answer


@pytest.mark.parametrize(
    ("conversation", "untrue"),
    [
        ("Boreal?", "«Boreal»"),
        ("com canvio una comanda?", "«comanda»"),
        ("I can't find my order", "“t”"),
        ("won't Atlas be late?", "“won”"),
        ("how is Atlas doing? // and the other two?", "passos"),
        ("com va Atlas? // i els altres dos?", "passos"),
        ("quantes persones hi ha al meu equip?", "convidar"),
        ("How much is the Team plan?", "'Team'"),
        ("can I have two projects?", "'two'"),
        ("How do I open a ticket?", "501"),
        ("Create a project called Zephyr", "quotation marks"),
        ("reactiva la subscripció", "Per cancel·lar"),
        ("quins plans hi ha?", "Per canviar"),
    ],
)
def test_it_declines_with_no_false_reason_and_no_unrelated_data(conversation, untrue):
    answer = talk(conversation)
    assert answer.startswith(MARK) and untrue not in answer


@pytest.mark.parametrize(
    ("system", "reply"),
    [("Respon amb les dades.", "En què"), ("Responde con los datos del usuario.", "¿En")],
)
def test_a_message_that_fits_two_languages_is_answered_in_the_prompts(system, reply):
    [block] = decide({"system": system, "messages": [{"role": "user", "content": "hola"}]})
    assert reply in block["text"]


def test_an_outage_is_not_blamed_on_a_word():
    nubelia.avariar("caigut")
    answer = talk("which project has the most open tasks?")
    assert "fora de servei" in answer and "most" not in answer


def test_two_actions_are_each_named_with_how_they_ended():
    agent = Agent(crear_client())
    agent.preguntar("canvia la comanda 1042 a 8 unitats i cancel·la la subscripció")
    agent.confirmar(agent.pendent)
    answer = agent.rebutjar(agent.pendent)
    assert "Fet: `modificar_comanda`" in answer
    assert "No s'ha fet: `cancellar_subscripcio`" in answer


def test_trying_again_repeats_what_failed_and_not_what_was_done():
    agent, before = Agent(crear_client()), len(nubelia.tiquets())
    nubelia.avariar("caigut")
    assert "No s'ha fet" in agent.preguntar("obre un tiquet: «No puc entrar»")
    nubelia.reparar()
    assert "Fet" in agent.preguntar("torna-ho a provar")
    agent.preguntar("torna-ho a provar")
    assert len(nubelia.tiquets()) == before + 1
    assert not agent.pendent


def test_a_write_that_a_script_has_made_is_not_made_again_in_other_words():
    script, before = [torn(crida("crear_tiquet", titol="Accés"))], len(nubelia.tiquets())
    Agent(crear_client(guio=script)).preguntar("obre un tiquet: no puc entrar")
    assert len(nubelia.tiquets()) == before + 1
