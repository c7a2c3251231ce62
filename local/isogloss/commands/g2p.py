"""Give words their canonical phones, from a dictionary and then from a G2P model.

OUT gets phones, with | between words, and lexicon.txt. From a data dir it becomes a data dir itself, which
`isogloss train-recognizer` takes. unknown_words.tsv and dropped list what got no phones.

Example:
  isogloss g2p data/train exp/phones/train --dictionary cmudict
"""

from pathlib import Path

from isogloss.data.datadir import STANDARD_FILES
from isogloss.steps.arguments import DICTIONARY, path
from isogloss.steps.pronunciation import declare_dictionary
from isogloss.steps.step import Step


class G2p(Step):
    data = path("a data dir with text, or a file with one word a line", metavar="DATA|WORDLIST")
    out, dictionary = path("gets phones and lexicon.txt"), DICTIONARY

    def declare(self) -> None:
        self.lexicon = (self.data if self.data.is_dir() else self.data.parent) / "lexicon.txt"
        self.settings = declare_dictionary(self, self.lexicon)
        self.inputs.file("words", self.data)
        self.inputs.tables("data", self.data, *STANDARD_FILES)

    def write(self, staging: Path) -> None:
        from isogloss.phones.pronouncer import Pronouncer
        from isogloss.phones.transcription import transcribe_data_dir, transcribe_word_list

        transcribe = transcribe_data_dir if self.data.is_dir() else transcribe_word_list
        transcribe(self.data, Pronouncer(self.settings, self.lexicon), staging)
