# Stage 14
# true leaves clips and the names of speakers and recordings out of the page, RESULTS.md, the figures and the tables.
anonymous: false
# The formats of exp/figures. PDF needs an installed font for each script, such as NanumGothic for Hangul.
figures: [svg]
