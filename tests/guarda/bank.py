"""A tiny service that has nothing to do with Nubelia, for testing the guard by itself."""

from typing import Literal

from pydantic import BaseModel, Field

from docubot.guarda import Eina, Guarda, Usuari
from docubot.guarda.proves import Rellotge


class Payment(BaseModel):
    account: str = "A"
    euros: int = Field(ge=1, le=500)
    speed: Literal["normal", "urgent"] = "normal"


class Receipt(BaseModel):
    euros: int


class Bank:
    """`script` holds what the next attempts do after being recorded: raise, or call a function."""

    def __init__(self, *script, audit=None, store=None, life=300, clock=Rellotge, **changes):
        self.attempts, self.script, self.clock = [], list(script), clock and clock()
        self.users = {name: Usuari(name, "acme", {"pay"}) for name in ("ann", "bob")}
        self.tool = tool(**{"executar": self.pay} | changes)
        self.guard = Guarda(
            [self.tool],
            usuaris=lambda name: self.users.get(name),
            auditoria=audit,
            magatzem=store,
            vigencia=life,
            rellotge=self.clock,
        )
        self.session = self.guard.obrir_sessio("ann")

    def pay(self, payment, context):
        self.attempts.append((payment.euros, context.clau))
        action = self.script.pop(0) if self.script else None
        if isinstance(action, BaseException):
            raise action
        return action() if action else {"euros": payment.euros, "pin": "secret"}

    def propose(self, arguments=None, **options):
        arguments = {"euros": 10} if arguments is None else arguments
        return self.guard.proposar(self.session, "pay", arguments, **options)

    @property
    def keys(self):
        return {key for _, key in self.attempts}


def tool(**changes):
    declaration = {
        "nom": "pay",
        "descripcio": "Pays.",
        "arguments": Payment,
        "resultat": Receipt,
        "executar": lambda payment, _: {"euros": payment.euros},
        "permis": "pay",
        "propietari": lambda payment: {"A": "acme", "B": "other"}.get(payment.account),
        "escriu": True,
        "confirmacio": False,
    }
    return Eina(**declaration | changes)
