# Stage 10. For a corpus of one domain: data/dev and data/test pass through a simulated telephone line.
simulate: false
low_hz: 300
high_hz: 3400
snr_db: 25
