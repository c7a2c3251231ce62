title: Speech Accent Archive, by country within first language
corpus:
  variety: country
  min_speakers: 5
