"""Cases of a claim, in which what is assumed of functions, spectra and laws holds by construction.

Whatever meets the facts of a case meets those of the claim, so a witness or counterexample carries over.
"""

from symverify.numeric.cases.functions import with_concrete_functions
from symverify.numeric.cases.normal_laws import with_normal_laws
from symverify.numeric.cases.rewriting import with_blocks_apart, with_named_constants, with_sequences
from symverify.numeric.cases.spectra import spectral_facts
from symverify.numeric.points.prepared import PreparedClaim


def cases_of(prepared: PreparedClaim) -> list[PreparedClaim]:
    """Most claims are their own only case."""
    prepared = with_blocks_apart(with_named_constants(with_sequences(prepared)))
    if further := spectral_facts(prepared.facts):
        prepared = prepared.case((*further, *prepared.facts))
    cases = with_concrete_functions(prepared)
    return [one for case in cases for one in with_normal_laws(case)]
