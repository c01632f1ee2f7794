"""A reader and an interpreter of FPCore that share no code with floatproof."""
