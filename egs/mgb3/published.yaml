source: Shon, Hsu and Glass (2018)
tables:
  - title: Resource-rich. The paper does not name its i-vector back end.
    figures: did.rich
    decimals: 2
    columns: [accuracy, eer, min_cavg]
    rows:
      ivector_svm: [57.44, 24.43, 23.79]
      mfcc: [65.55, 20.24, 19.92]
      fbank: [64.81, 20.22, 19.91]
      z1: [67.98, 18.62, 18.32]
      z2: [54.55, 27.39, 27.35]
      ubnf: [66.24, 19.98, 19.63]
  - title: Resource-poor. The paper also gives 47.11 for FBANK's accuracy.
    figures: did.poor
    decimals: 2
    columns: [accuracy, eer, min_cavg]
    rows:
      ivector_svm: [46.11, 32.77, 32.08]
      mfcc: [48.86, 29.31, 28.61]
      fbank: [47.86, 30.19, 29.67]
      z1: [58.16, 25.40, 24.66]
      z2: [36.36, 39.00, 38.32]
      ubnf: [56.64, 27.46, 26.92]
