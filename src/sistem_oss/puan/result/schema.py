"""The shape of a result. Only type checkers import this, so it costs nothing at start-up."""

from typing import TypedDict


class Metric(TypedDict):
    id: str
    ad: str
    alan: str
    agirlik: float
    taban: float
    hedef: float


class Row(Metric):
    deger: float | None
    puan: float
    aciklama: str
    adim: str | None
    """What to do next, unless the row has full marks."""
    saglama: str


class Finding(TypedDict):
    dosya: str
    satir: int
    tur: str
    commit: str | None
    """Where the history holds it, if no tracked file shows it."""
    parmak_izi: str


class Gate(TypedDict):
    acik: bool
    tarayici: str
    bulgular: list[Finding]
    bulgu_sayisi: int
    """`bulgular` lists only the first ones, and none in PUAN.json."""
    hata: str | None
    izin: list[str]
    izinli_sayisi: int


class Area(TypedDict):
    agirlik: float
    puan: float
    olculen: float


class Totals(TypedDict):
    puan: float
    ham: float
    normalizasyon: float
    olculen_puan: float
    olcum_yok: list[str]
    profil: dict[str, Area]


class Layers(TypedDict):
    """The scores beside `puan`. A result of version 1 gets them when it is read."""

    profil_puani: float
    yerlesik_puan: float


class Result(Totals, Layers):
    surum: int
    zaman: str
    commit: str | None
    tanim_surumu: int
    baska_avlu: bool
    disinda: list[str]
    kapi: Gate
    olcutler: list[Row]
    saglama: str
