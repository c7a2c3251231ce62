# The paper's model and varieties.
title: Pangloss, 13 varieties of 7 languages
access: >-
  Fetch the recordings and their catalogue XML from pangloss.cnrs.fr; bulk downloads need the curator's approval.
  Put them anywhere under one folder.
analyses: [landscape]
corpus:
  # true keeps only the annotated sentences. The paper takes whole files.
  sentences: false
  # The first variety whose ISO code the record has, with one of its words among the subjects and places.
  varieties:
    achhami: {group: nepali, language: nep, words: [achham]}
    dotyal: {group: nepali, language: nep, words: [doty, doti]}
    langkma: {group: lyngam, language: lyn, words: [langkma]}
    nongtrei: {group: lyngam, language: lyn, words: [nongtrei]}
    acquaviva_collecroce: {group: na_našu, language: svm, words: [acquaviva]}
    montemitro: {group: na_našu, language: svm, words: [montemitro]}
    san_felice_del_molise: {group: na_našu, language: svm, words: [san felice]}
    nongtalang: {group: war, language: aml, words: [nongtalang]}
    amwi: {group: war, language: aml, words: [amwi]}
    laze: {group: laze, language: nru, words: [laze, lazé]}
    lataddi_na: {group: na, language: nru, words: [lataddi]}
    yongning_na: {group: na, language: nru, words: [yongning]}
    naxi: {group: naxi, language: nxq, words: []}
embed:
  encoder: xlsr-53
  pooling: [mean, max]
# Most varieties have one or two speakers, as in the paper. So the map may be one of voices, and the report says so.
only_supported: false
landscape:
  thin_varieties: map
