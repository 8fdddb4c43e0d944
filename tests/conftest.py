import os

# A fault in a judge, or a proof beside a counterexample, must fail a test and not pass as `unknown`.
os.environ["SYMVERIFY_DEBUG"] = "1"
