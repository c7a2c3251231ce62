title: L2-ARCTIC, by first language
access: >-
  L2-ARCTIC is given out at https://psi.engr.tamu.edu/l2-arctic-corpus/ for non-commercial use. DIR holds a folder for
  each speaker.
analyses: [mismatch]
corpus:
  # Choices are made on these speakers, and figures are reported on all others.
  design_speakers: [ASI, EBVS, LXC, MBMPS, ZHAA]
data:
  # Its speakers are known to be different people.
  match_voices: false
g2p:
  dictionary: cmudict
