# Stage 10. Frames are 25 ms long and 10 ms apart, under a Hamming window.
mfcc: {bins: 40, low_hz: 133, high_hz: 6955}
fbank: {bins: 40, low_hz: 133, high_hz: 6955}
fhvae_fbank: {bins: 80, low_hz: 20, high_hz: 8000}
# Noise in steps of 16-bit audio, so that digital silence has a finite logarithm. It is the same in every run.
dither: 1
# A frame is speech if its log energy is above vad_threshold + vad_mean_scale * the utterance's mean.
vad_threshold: 5.5
vad_mean_scale: 0.5
cmvn_frames: 300
# The networks also train on a copy of data/train and data/dev at each speed and volume.
speeds: [1.0]
volumes: [1.0]
max_failed: 0.05
