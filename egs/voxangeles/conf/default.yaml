title: VoxAngeles, words of six languages
analyses: [landscape, probe]
download:
  base: https://raw.githubusercontent.com/pacscilab/voxangeles/c595ea8ba1d2652ad8c68df00409de70fc8d3105/data/audited_aligned
  files:
    - aeb.zip sha256:a67108152a310847b30563feadb1eef94ea18ecc9f14fa4b39d6c0bb74783003
    - ajp.zip sha256:37309b4ad72b11c7418a0bb06727ece8c9074d351030a15917f5d64497992abe
    - ffm.zip sha256:e58919b51098569987258bd4d754d1aaf75927bbf16dd91c5236fbdc631c44f9
    - fub.zip sha256:8f95f671836b033a8aa86514658fb373e3d891c7ad4747fbd7928631de3b8a87
    - hak.zip sha256:e4db88df38216811781a7a76e482356ae5f9609123791c1e979dbd6b59bc419a
    - wuu.zip sha256:d2a59dfdfe91efb4e95954e642f35d0b24aec260069926c59d381053e6c88dce
corpus:
  groups: {aeb: arabic, ajp: arabic, ffm: fulfulde, fub: fulfulde, hak: sinitic, wuu: sinitic}
quinphones:
  # Most of the words are too short for five.
  phones: 3
# Each language has one speaker. So the map may be one of voices, and the report says so.
only_supported: false
landscape:
  thin_varieties: map
