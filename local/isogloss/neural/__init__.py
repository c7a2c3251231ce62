"""What all networks share: devices, and training through ESPnet."""
