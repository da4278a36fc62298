"""A web worker in miniature: its own guard on a shared store, and one JSON command a line.

Each payment appends a line to `ledger`, which is the truth that the tests count.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

from pydantic import BaseModel

from docubot.guarda import Eina, Guarda, Usuari


class Payment(BaseModel):
    number: int


def ledger(folder):
    path = Path(folder, "ledger")
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def audit(folder):
    return [json.loads(line) for line in Path(folder, "audit.jsonl").read_text().splitlines()]


def around_every_statement(guard, checkpoint):
    run = guard.magatzem.motor.executar

    def watched(statement, parameters):
        checkpoint()
        rows = run(statement, parameters)
        if not statement.startswith("SELECT"):
            checkpoint()  # before the commit
        return rows

    guard.magatzem.motor.executar = watched


def build(folder, store, *, keyed=False, sensitive=True, limit=60, later=0, checkpoint=lambda: 0):
    def pay(payment, context):
        checkpoint()
        if not (keyed and [str(payment.number), context.clau] in ledger(folder)):
            with Path(folder, "ledger").open("a") as file:
                file.write(f"{payment.number} {context.clau}\n")
        checkpoint()
        return payment

    tool = Eina(
        nom="pay",
        descripcio="Pays.",
        arguments=Payment,
        resultat=Payment,
        executar=pay,
        permis="pay",
        propietari=None,
        escriu=True,
        confirmacio=sensitive,
        idempotent=keyed,
        temps_limit=limit,
    )
    return Guarda(
        [tool],
        usuaris=lambda name: Usuari(name, 1, {"pay"}),
        auditoria=Path(folder, "audit.jsonl"),
        magatzem=store,
        rellotge=(lambda: time.time() + later) if later else None,
    )


def propose(guard, number, call="t", user="ann"):
    session = guard.obrir_sessio(user, id="chat")
    return guard.proposar(session, "pay", {"number": number}, id_crida=f"{call}{number}")


def approve(guard, pending, user="ann"):
    return guard.confirmar(guard.obrir_sessio(user), pending)


def die_at(point, folder, **options):
    """Proposes and approves in a child, killed at its nth checkpoint. False if it had fewer."""
    if (child := os.fork()) == 0:
        countdown = iter(range(point, -1, -1))

        def checkpoint(*_):
            if next(countdown) == 0:
                os.kill(os.getpid(), signal.SIGKILL)

        guard = build(folder, checkpoint=checkpoint, **options)
        around_every_statement(guard, checkpoint)
        if pending := propose(guard, 1).pendent:
            approve(guard, pending.id)
        checkpoint()
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL


if __name__ == "__main__":
    print("ready", flush=True)
    guard = None
    for line in sys.stdin:
        command, arguments = json.loads(line)
        if command == "die_at":
            answer = die_at(**arguments)
        elif command == "open":
            guard, answer = build(**arguments), None
        else:
            result = {"propose": propose, "approve": approve}[command](guard, **arguments)
            answer = result.pendent.id if result.pendent else result.codi or result.estat
        print(json.dumps(answer), flush=True)
