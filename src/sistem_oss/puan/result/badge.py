"""The badge, as a shields.io endpoint."""

FILE_NAME = "rozet.json"


def colour(score: float) -> str:
    if score >= 85:
        return "green"
    return "yellow" if score >= 60 else "red"


def endpoint(score: float) -> dict[str, object]:
    shown = round(score)
    # Rounding never claims a colour, or a full score, that was not reached.
    if colour(shown) != colour(score) or score < shown == 100:
        shown -= 1
    return {"schemaVersion": 1, "label": "avlu", "message": f"{shown}/100", "color": colour(score)}
