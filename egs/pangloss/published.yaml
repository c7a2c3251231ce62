source: Guillaume, Wisniewski and Michaud (2023)
tables:
  - title: Table 1, utterance split
    figures: landscape.utterance_split
    decimals: 2
    columns: [precision, recall, f1]
    rows:
      achhami: [0.98, 0.91, 0.95]
      dotyal: [1.00, 0.98, 0.99]
      laze: [0.96, 0.98, 0.97]
      langkma: [0.89, 0.90, 0.90]
      nongtrei: [1.00, 1.00, 1.00]
      acquaviva_collecroce: [0.93, 0.88, 0.90]
      montemitro: [0.92, 0.91, 0.92]
      san_felice_del_molise: [0.89, 0.97, 0.93]
      naxi: [0.99, 0.96, 0.97]
      lataddi_na: [0.97, 0.98, 0.97]
      amwi: [0.94, 0.93, 0.93]
      nongtalang: [0.93, 0.95, 0.94]
      yongning_na: [0.97, 0.97, 0.97]
      macro average: [0.95, 0.95, 0.95]
  - title: Table 1, file split
    figures: landscape.file_split
    decimals: 2
    columns: [precision, recall, f1]
    rows:
      achhami: [0.88, 0.93, 0.90]
      dotyal: [1.00, 0.30, 0.46]
      laze: [0.80, 0.96, 0.87]
      langkma: [0.74, 0.96, 0.83]
      nongtrei: [1.00, 1.00, 1.00]
      acquaviva_collecroce: [0.80, 0.95, 0.87]
      montemitro: [0.94, 0.80, 0.87]
      san_felice_del_molise: [0.87, 0.87, 0.87]
      naxi: [0.85, 0.95, 0.90]
      lataddi_na: [0.93, 0.96, 0.94]
      amwi: [0.67, 0.89, 0.76]
      nongtalang: [0.90, 0.84, 0.87]
      yongning_na: [0.95, 0.97, 0.96]
      macro average: [0.87, 0.88, 0.86]
  - title: Table 2, languages
    figures: landscape.language
    decimals: 2
    columns: [precision, recall, f1]
    rows:
      laze: [0.97, 0.98, 0.98]
      lyngam: [1.00, 0.99, 0.99]
      na: [0.96, 0.99, 0.97]
      na_našu: [0.99, 0.99, 0.99]
      naxi: [0.89, 0.98, 0.93]
      nepali: [1.00, 0.46, 0.63]
      war: [0.89, 0.96, 0.93]
      macro average: [0.96, 0.91, 0.92]
  - title: Table 3, languages of unseen dialects
    figures: landscape.unseen_dialect
    decimals: 2
    columns: [precision, recall, f1]
    rows:
      lyngam: [0.59, 0.81, 0.68]
      na: [0.86, 0.83, 0.84]
      na_našu: [0.48, 0.75, 0.59]
      nepali: [0.09, 0.09, 0.09]
      war: [0.74, 0.60, 0.66]
      macro average: [0.55, 0.62, 0.57]
  - title: Table 4, what a left-out variety is taken for, in per cent
    figures: landscape.similarity
    decimals: 1
    columns: [laze, langkma, nongtrei, lataddi_na, yongning_na, acquaviva_collecroce, montemitro, san_felice_del_molise, naxi, achhami, dotyal, amwi, nongtalang]
    rows:
      laze: [null, 0.3, 0.0, 1.7, 35.0, 9.2, 6.6, 0.0, 17.9, 0.1, 0.1, 2.4, 26.7]
      langkma: [6.2, null, 0.0, 0.6, 11.9, 0.0, 0.0, 3.7, 4.2, 2.5, 0.0, 5.4, 65.5]
      nongtrei: [0.0, 0.0, null, 0.0, 0.0, 0.0, 0.0, 0.0, 0.7, 0.0, 0.0, 0.0, 99.3]
      lataddi_na: [0.6, 0.4, 0.0, null, 52.1, 1.3, 0.5, 0.8, 28.5, 1.6, 0.2, 3.5, 10.6]
      yongning_na: [4.4, 0.8, 0.0, 72.4, null, 0.0, 1.5, 0.0, 12.5, 0.3, 0.0, 2.1, 5.8]
      acquaviva_collecroce: [0.5, 0.5, 0.0, 4.0, 0.2, null, 64.2, 4.2, 8.6, 0.0, 0.0, 3.0, 14.8]
      montemitro: [0.7, 0.0, 0.0, 0.0, 0.7, 84.4, null, 6.4, 4.7, 0.0, 0.0, 0.0, 3.1]
      san_felice_del_molise: [3.3, 28.2, 0.0, 1.5, 0.9, 11.0, 7.7, null, 19.3, 23.4, 0.0, 1.5, 3.3]
      naxi: [16.5, 1.4, 0.2, 13.0, 8.3, 0.3, 5.7, 5.0, null, 0.6, 1.3, 4.0, 43.7]
      achhami: [0.6, 0.3, 0.0, 3.4, 0.3, 0.0, 0.0, 16.9, 20.2, null, 0.3, 8.3, 49.7]
      dotyal: [0.0, 0.0, 0.0, 20.0, 0.0, 0.0, 0.0, 0.0, 35.0, 0.0, null, 35.0, 10.0]
      amwi: [0.0, 0.1, 0.0, 9.6, 17.0, 1.7, 0.1, 1.1, 7.0, 5.7, 0.0, null, 57.5]
      nongtalang: [5.7, 3.2, 2.8, 8.6, 8.4, 5.4, 1.4, 5.0, 21.2, 5.8, 0.1, 32.5, null]
  - title: Controls, F1
    figures: landscape.controls
    decimals: 2
    columns: [macro average]
    rows:
      file_name_control: [0.45]
      arbitrary_groups_control: [0.85]
