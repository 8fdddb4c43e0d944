"""Cases of a claim, in which what is assumed of functions, spectra and laws holds by construction."""

from symverify.numeric.points.prepared import PreparedClaim


def cases_of(prepared: PreparedClaim) -> list[PreparedClaim]:
    return [prepared]
