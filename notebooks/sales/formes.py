"""Les formes dels arguments i dels resultats. El que no hi és, el model ni ho tria ni ho veu."""

from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field

NomDeSala = Literal["Montseny", "Pedraforca", "Canigó"]
SALES = get_args(NomDeSala)


def amb_majuscula(nom: object) -> object:
    """Qui escriu «montseny» vol dir Montseny."""
    return nom.capitalize() if isinstance(nom, str) else nom


Sala = Annotated[NomDeSala, BeforeValidator(amb_majuscula)]
Hora = Annotated[str, Field(pattern="^(0[89]|1[0-9]):00$")]


class Dia(BaseModel):
    dia: date = Field(description="El dia, en format AAAA-MM-DD.")


class Franja(Dia):
    hora: Hora = Field(description="Hora en punt, de 08:00 a 19:00.")


class Reserva(BaseModel):
    sala: Sala = Field(description="El nom de la sala.")
    dia: date = Field(description="El dia, en format AAAA-MM-DD.")
    hora: Hora = Field(description="Hora en punt, de 08:00 a 19:00.")


class Agenda(BaseModel):
    reserves: list[Reserva]


class Lliures(BaseModel):
    sales: list[Sala]
