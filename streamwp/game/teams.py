"""NHL team codes: those of today, their other spellings, and which of them are one franchise."""

_CODES = """
ANA BOS BUF CAR CBJ CGY CHI COL DAL DET EDM FLA LAK MIN MTL NJD
NSH NYI NYR OTT PHI PIT SEA SJS STL TBL TOR UTA VAN VGK WPG WSH
"""
NHL_TEAMS = tuple(_CODES.split())
_SPELLINGS = {"T.B": "TBL", "N.J": "NJD", "L.A": "LAK", "S.J": "SJS"}
_MOVES = {"ATL": "WPG", "PHX": "UTA", "ARI": "UTA"}


def team_code(name: str) -> str:
    """The NHL's own code for a team as a file spells it, in capitals."""
    code = name.strip().upper()
    return _SPELLINGS.get(code, code)


def franchise(name: str) -> str:
    """Today's code for the club, so that a roster keeps its strength when it moves."""
    code = team_code(name)
    return _MOVES.get(code, code)
