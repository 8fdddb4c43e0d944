"""What the words of a document say, and of which formulas. Only English is known; other prose gives no cue.

`words` and `statements` cut the text into sentences in which a formula is one word. `matching` finds the
phrases of `lexicon.toml` in them. `attachment` gives each statement its cues, `descriptions` collects facts
in words, and `outline` puts the sentences into regions.
"""
