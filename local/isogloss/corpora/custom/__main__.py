from isogloss.corpora.custom.preparation import Settings, prepare
from isogloss.corpora.script import run_script

run_script(prepare, Settings)
