"""A twin as it would be deployed."""

from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from .rpcnet import ConvNorm


class Deployed(nn.Module):
    """From images to probabilities. Folds the twin's normalisation into its kernels, as we do."""

    def __init__(self, twin: nn.Module) -> None:
        super().__init__()
        self.twin = twin
        self.eval()
        for layer in [module for module in twin.modules() if isinstance(module, ConvNorm)]:
            layer.conv, layer.norm = fuse_conv_bn_eval(layer.conv, layer.norm), nn.Identity()

    def forward(self, images: Tensor) -> Tensor:
        return self.twin.predict(images)
