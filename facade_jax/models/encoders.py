"""What every parser with a convolutional encoder shares."""

import flax.linen as nn

from facade_jax.errors import check_choice
from facade_jax.models.layers import Features, Mode
from facade_jax.models.resnet import VARIANTS, Encoding, ResNet
from facade_jax.models.vgg import VGG16

ENCODERS = (*VARIANTS, "vgg16")


class OnConvNet(nn.Module):
    classes: tuple[str, ...]
    encoder: str = "resnet50"
    encoder_width: int = 64
    features: int = 256
    """Channels of the modules after the encoder."""
    freeze_encoder_statistics: bool = False
    """Keep the encoder's running statistics while training."""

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
