"""All the settings of a run, so that a mistake in any is named before the first stage."""

from typing import Literal

from pydantic import NonNegativeInt

from isogloss.align.settings import AlignSettings
from isogloss.corpora.settings import DataSettings
from isogloss.did.bottleneck.settings import BottleneckSettings
from isogloss.did.features.settings import ChannelSettings, FeatureSettings
from isogloss.did.fhvae.settings import FhvaeSettings
from isogloss.did.ivectors.settings import IvectorSettings
from isogloss.did.settings import DidSettings
from isogloss.encoders.settings import EmbedSettings
from isogloss.landscape.settings import LandscapeSettings
from isogloss.mismatch.settings import MismatchSettings
from isogloss.phones.settings import G2pSettings
from isogloss.probe.settings import ProbeSettings, QuinphoneSettings
from isogloss.recognizer.settings import RecognizerSettings, RecognizeSettings
from isogloss.report.settings import ReportSettings
from isogloss.runtime.provenance import Values
from isogloss.settings import Listed, Section
from isogloss.settings.conf import Conf


class Settings(Section, extra="allow"):
    """A file of conf/ that has no line here is checked by the command that reads it."""

    title: str
    analyses: Listed[Literal["landscape", "mismatch", "probe", "did"]]
    only_supported: bool
    seed: NonNegativeInt
    synthetic: bool
    keep_decoded: bool
    access: str
    download: Values
    corpus: Values
    data: DataSettings
    embed: EmbedSettings
    landscape: LandscapeSettings
    g2p: G2pSettings
    recognizer: RecognizerSettings
    recognize: RecognizeSettings
    mismatch: MismatchSettings
    align: AlignSettings
    quinphones: QuinphoneSettings
    probe: ProbeSettings
    channel: ChannelSettings
    features: FeatureSettings
    fhvae: FhvaeSettings
    bottleneck: BottleneckSettings
    ivectors: IvectorSettings
    did: DidSettings
    report: ReportSettings


def all_settings(conf: Conf) -> Settings:
    return conf.get("", Settings)
