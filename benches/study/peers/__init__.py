"""Hypothesis, cvc5 and Bitwuzla, each given the same properties and budget as floatproof."""
