"""Made `format_1.db`, run with release 0.2.0 (commit db834fc) and `tests/` on the path."""

import sys
from decimal import Decimal

from guarda.bank import Bank
from pydantic import BaseModel

from docubot import crear_client
from docubot.agent import Agent


class Transfer(BaseModel):
    euros: int
    fee: Decimal


def open_bank(store, *script, **changes):
    bank = Bank(*script, store=store, arguments=Transfer, propietari=None, **changes)
    bank.session = bank.guard.obrir_sessio("ann", id="chat")
    return bank


def transfer(euros):
    return {"euros": euros, "fee": "20.00"}


if __name__ == "__main__":
    store = sys.argv[1]
    open_bank(store).propose(transfer(1), id_crida="done", clau="first key")
    asking = open_bank(store, confirmacio=True)
    rejected = asking.propose(transfer(2), id_crida="rejected").pendent
    asking.guard.rebutjar(asking.session, rejected)
    open_bank(store, TimeoutError()).propose(transfer(3), id_crida="unknown", clau="lost key")
    asking.propose(transfer(4), id_crida="pending")
    call = {"type": "tool_use", "name": "pay", "input": transfer(5)}
    client = crear_client(guio=[[call]])
    print(Agent(client, asking.guard, asking.session, conversa="talk").preguntar("Pay 5."))
