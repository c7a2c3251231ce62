source: Gutscher and Pucher
tables:
  - title: F1 less the dummy's, over each group's features
    figures: probe.groups
    decimals: 2
    columns: [mean, deviation]
    rows:
      phone: [0.42, 0.10]
      class: [0.23, 0.20]
      variety: [0.83, 0.10]
      speaker: [0.36, 0.22]
  - title: Table 2, varieties
    figures: probe.variety
    decimals: 2
    columns: [F1 less the dummy's, dummy]
    rows:
      ivg: [0.90, 0.03]
      goi: [0.89, 0.03]
      sag: [0.84, 0.05]
      vd: [0.68, 0.04]
  - title: Figure 5, the two speakers that the text names
    figures: probe.speaker
    decimals: 2
    columns: [F1 less the dummy's]
    rows:
      spo: [0.90]
      hpo: [0.73]
