source: the Korean vowel paper (Phonetics and Speech Sciences 15(4), 2023)
tables:
  - title: Phone error and mismatch rates
    figures: mismatch.overall
    decimals: 2
    columns: [per cent]
    rows:
      recogniser: [3.88]
      gyeongsang: [18.27]
      jeolla: [13.61]
  - title: Table 3, vowels common to the dialects
    figures: mismatch.common
    decimals: 1
    columns: [per cent]
    rows:
      wʌ → o: [17.6]
      wʌ → ʌ: [16.0]
      ju → u: [6.4]
      u → ɯ: [4.0]
      je → i: [3.8]
      ju → i: [3.7]
  - title: Table 4, vowels unique to one dialect
    figures: mismatch.unique
    decimals: 1
    columns: [per cent]
    rows:
      gyeongsang we → e: [35.0]
      gyeongsang wa → a: [28.6]
      gyeongsang ʌ → ɯ: [20.6]
      gyeongsang ɰi → i: [19.6]
      jeolla ɰi → ɯ: [6.4]
      jeolla o → u: [2.8]
      jeolla we → o: [2.2]
      jeolla ɯ → u: [1.6]
