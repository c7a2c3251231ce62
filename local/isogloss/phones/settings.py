"""conf/g2p.yaml"""

from isogloss.settings import Section


class G2pSettings(Section):
    dictionary: str | None
    model: str | None
    phone_map: str | None
