"""What every parser with a convolutional encoder shares."""

import flax.linen as nn

from facade_jax.errors import check_choice
from facade_jax.models.base import BaseModel
from facade_jax.models.layers import Features, Mode
from facade_jax.models.resnet import VARIANTS, Encoding, ResNet
from facade_jax.models.vgg import VGG16

ENCODERS = (*VARIANTS, "vgg16")


class OnConvNet(BaseModel):
    encoder: str = "resnet50"
    """It is `resnet18`, `resnet34`, `resnet50`, `resnet101` or `vgg16`."""
    encoder_width: int = 64
    """The encoder's first stage has this many channels. ImageNet's weights need 64."""
    features: int = 256
    """The modules after the encoder have this many channels."""
    freeze_encoder_statistics: bool = False
    """If true, the encoder keeps its batch statistics, which is faster and suits small batches."""

    def __post_init__(self) -> None:
        check_choice("the encoder", self.encoder, ENCODERS)
        super().__post_init__()

    @nn.nowrap
    def encode(self, images: Features, mode: Mode, dilated: bool = True) -> Encoding:
        encoder = (
            VGG16(self.encoder_width, dilated, name="encoder")
            if self.encoder == "vgg16"
            else ResNet(self.encoder, self.encoder_width, dilated, name="encoder")
        )
        learn_statistics = mode.train and not self.freeze_encoder_statistics
        return encoder(images, mode._replace(train=learn_statistics))
