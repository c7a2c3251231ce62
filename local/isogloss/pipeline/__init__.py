"""Settings, fingerprints and jobs behind utils/pipeline.sh."""
