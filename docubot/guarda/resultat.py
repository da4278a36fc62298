"""Com ha acabat una crida: una part per al model i una altra per a l'aplicació."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .estats import Estat
from .llengua import _

if TYPE_CHECKING:
    from anthropic.types import ToolResultBlockParam


@dataclass(frozen=True, kw_only=True)
class Pendent:
    """Una acció aturada. L'aplicació en mostra el `resum`; el model no en veu mai l'`id`."""

    id: str
    id_crida: str
    usuari: str
    eina: str
    arguments: str  # en JSON: ningú no els pot retocar entre el resum i l'execució
    clau: str | None
    resum: str
    avis: str = ""  # el final del resum, si l'acció en podria duplicar una altra
    caduca: float


@dataclass(frozen=True, kw_only=True)
class Resultat:
    """El model només en veu `contingut`: l'estat i, segons com, les dades o el missatge."""

    id_crida: str
    estat: Estat
    dades: Any = None  # en JSON, amb la forma del `resultat` de l'eina
    missatge: str = ""
    adjunts: Sequence[dict[str, Any]] = ()  # imatges i documents, que van darrere del `contingut`

    etapa: str | None = None  # on s'ha aturat; None si ha arribat al final
    codi: str | None = None
    camps: tuple[str, ...] = ()
    pendent: Pendent | None = None
    excepcio: BaseException | None = field(default=None, repr=False)  # per depurar; pot dur secrets

    @property
    def contingut(self) -> str:
        """JSON compacte que s'entén sense `is_error`, que alguns servidors descarten."""
        if self.estat == Estat.COMPLETAT:
            cos = {"estat": self.estat, "dades": self.dades}
        else:
            cos = {"estat": self.estat, "missatge": self.missatge}
        text = json.dumps(cos, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace").decode()  # mig emoji no es podria enviar

    @property
    def es_error(self) -> bool:
        return self.estat not in (Estat.COMPLETAT, Estat.PENDENT_CONFIRMACIO)

    def tool_result(self) -> "ToolResultBlockParam":
        """El bloc que respon a la crida."""
        bloc: ToolResultBlockParam = {
            "type": "tool_result",
            "tool_use_id": self.id_crida,
            "content": self.contingut,
        }
        if self.adjunts:
            parts: list[Any] = [{"type": "text", "text": self.contingut}, *self.adjunts]
            bloc["content"] = parts
        return {**bloc, "is_error": True} if self.es_error else bloc

    def en_json(self) -> str:
        """El que cal desar per poder donar el mateix resultat un altre cop."""
        camps = ("estat", "dades", "missatge", "etapa", "codi", "adjunts")
        desats = {camp: getattr(self, camp) for camp in camps}
        if not self.adjunts:
            del desats["adjunts"]
        return json.dumps(desats)

    def __repr__(self) -> str:
        if not self.etapa:
            return self.contingut
        text = _("[aturada a {etapa}] {contingut}")
        return text.format(etapa=self.etapa, contingut=self.contingut)


class JaAtesa(Exception):
    """Aquesta crida ja té un final, desat al magatzem: només cal tornar-lo."""

    def __init__(self, final: str) -> None:
        camps = json.loads(final)
        self.camps = camps | {"estat": Estat(camps["estat"])}
