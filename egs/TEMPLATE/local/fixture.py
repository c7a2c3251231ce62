"""Writes a tiny invented corpus in the real one's layout. Give it the real one's quirks too."""

import sys
from pathlib import Path

from isogloss.corpora.invented import write_invented_speech

corpus = Path(sys.argv[1])
for variety in ("north", "south"):
    for number in range(4):
        write_invented_speech(corpus / variety / f"{variety}{number}" / "story.wav")
