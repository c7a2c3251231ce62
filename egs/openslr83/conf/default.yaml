title: English of Britain and Ireland, by region
analyses: [landscape]
download:
  base: https://www.openslr.org/resources/83
  files:
    - line_index_all.csv
    - irish_english_male.zip
    - midlands_english_female.zip
    - midlands_english_male.zip
    - northern_english_female.zip
    - northern_english_male.zip
    - scottish_english_female.zip
    - scottish_english_male.zip
    - southern_english_female.zip
    - southern_english_male.zip
    - welsh_english_female.zip
    - welsh_english_male.zip
embed:
  layers: [4, 6, 8, 10, 12]
# For --analyses mismatch or probe.
g2p:
  dictionary: cmudict
  model: mfa:english_us_arpa
recognize:
  phone_map: english
mismatch:
  reference: southern
