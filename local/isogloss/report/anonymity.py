"""Results without the names of speakers and recordings."""

import itertools
from collections import defaultdict
from typing import Any


def without_names(results: Any) -> Any:
    """Speakers become numbers, the same in every analysis."""
    numbers = defaultdict[str, int](itertools.count(1).__next__)

    def cleaned(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(cleaned, value))
        if not isinstance(value, dict):
            return value
        entries = {key: cleaned(inner) for key, inner in value.items()}
        for key in ("speaker", *["name"] * (entries.get("group") == "speaker")):
            if isinstance(entries.get(key), str):
                entries[key] = f"speaker {numbers[entries[key]]}"
        return entries | ({"recordings": []} if isinstance(entries.get("recordings"), list) else {})

    return cleaned(results)
