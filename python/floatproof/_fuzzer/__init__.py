"""The fuzzer. The command carries a copy, so it needs only Python 3.9 and Hypothesis."""

NO_HYPOTHESIS = "fuzzing needs Hypothesis: run `{python} -m pip install hypothesis`"
